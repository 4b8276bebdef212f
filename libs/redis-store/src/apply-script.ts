import { SLOT_LANES } from '@floodgate/engine';

/**
 * Applies one batch. KEYS[1] is the space's window; every other key shares its hash tag, ARGV[1].
 * ARGV[2] is the batch as JSON. The reply is JSON too, which is far cheaper than nested replies.
 *
 * A step's result is 0 (applied), [at, used, total] (granted), a positive time (refused), or the
 * found values behind a leading false (conflict).
 *
 * The first line makes a Redis that is out of memory refuse the script before it has run any of it.
 */
export const APPLY_SCRIPT = `#!lua
local call, prefix, batch = redis.call, ARGV[1], cjson.decode(ARGV[2])
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function exact(number) return string.format('%.17g', number) end

-- Most steps of a batch add to the same few counters. Their sums wait until the key is next used.
local sums = {}
local function summed(name)
  local key = prefix .. name
  if sums[name] then
    for field, amount in pairs(sums[name]) do call('HINCRBY', key, field, amount) end
    sums[name] = nil
  end
  return key
end

local function find(guard)
  if guard[2] == '' then return call('GET', prefix .. guard[1]) or '' end
  return call('HGET', summed(guard[1]), guard[2]) or ''
end

local function write(w)
  local op = w[1]
  if op == 'add' then
    local sum = sums[w[2]] or {}
    sums[w[2]], sum[w[3]] = sum, (sum[w[3]] or 0) + w[4]
    return
  end
  local key = summed(w[2])
  if op == 'set' then
    if w[3] == '' then
      if w[4] == '' then call('DEL', key) else call('SET', key, w[4]) end
    elseif w[4] == '' then call('HDEL', key, w[3])
    else call('HSET', key, w[3], w[4]) end
  elseif op == 'lease' then
    if w[3] == '' then call('DEL', key) else call('SET', key, w[3], 'PX', exact(w[4])) end
  elseif op == 'insert' then call('ZADD', key, '0', w[3])
  elseif op == 'remove' then call('ZREM', key, w[3])
  else call('UNLINK', key) end
end

-- The sliding window: a list of "time weight", oldest first. The newest entry stays in a
-- variable until the time moves on, and the oldest is read only once.
local pace, entries = batch.pace, KEYS[1] .. ':entries'
local used, total, next_at, earliest, latest, served
local newest_weight, oldest_at, oldest_weight = 0

local function flush()
  if newest_weight > 0 then call('RPUSH', entries, exact(latest) .. ' ' .. newest_weight) end
  newest_weight = 0
end

local function record(at, weight)
  if at ~= latest then flush() end
  latest, newest_weight, used = at, newest_weight + weight, used + weight
end

local function peek()
  if not oldest_at and used > 0 then
    if used == newest_weight then flush() end
    local at, weight = string.match(call('LINDEX', entries, 0) or '', '(%d+) (%d+)')
    oldest_at, oldest_weight = tonumber(at), tonumber(weight)
    if not oldest_at then used = newest_weight end
  end
  return oldest_at
end

local function take(lane, weight, horizon)
  local slot = math.max(now, next_at, earliest)
  while peek() do
    local leaves_at = oldest_at + pace.spanMs
    if leaves_at > slot and used + weight <= pace.limit then break end
    slot, used, oldest_at = math.max(slot, leaves_at), used - oldest_weight, nil
    call('LPOP', entries)
  end
  earliest = slot
  local reach = horizon
  if total - (served[lane + 1] or 0) >= pace.floorEvery then reach = math.max(horizon, pace.floorHorizonMs) end
  if slot > now + reach then return math.ceil(slot - reach) end

  local before, at = used, math.floor(slot)
  next_at = math.max(next_at, slot - pace.catchUpMs) + weight * pace.intervalMs
  record(at, weight)
  total = total + weight
  served[lane + 1] = total
  if slot <= now + pace.nearMs then for i = 1, ${SLOT_LANES} do served[i] = total end end
  return { at, before, total }
end

local fences = {}
local function run(step)
  local holds, found, guards = true, { false }, step.guards
  for i = 1, #guards do
    found[i + 1] = find(guards[i])
    if found[i + 1] ~= guards[i][3] then holds = false end
  end
  for _, i in ipairs(step.fences) do
    if fences[i + 1] ~= batch.fences[i + 1][3] then holds = false end
  end
  if not holds then return found end
  local result = 0
  if step.slot then
    result = take(step.slot[1], step.slot[2], step.slot[3])
    if type(result) == 'number' then return result end
  end
  for _, w in ipairs(step.writes) do write(w) end
  return result
end

if batch.gate then
  local result = run(batch.gate)
  if result ~= 0 then return cjson.encode({ now = now, gated = result }) end
end
for i, guard in ipairs(batch.fences) do fences[i] = find(guard) end
if pace then
  local state = {}
  for number in string.gmatch(call('GET', KEYS[1]) or string.rep('0 ', 5 + ${SLOT_LANES}), '%S+') do
    state[#state + 1] = tonumber(number)
  end
  used, total, next_at, earliest, latest = unpack(state)
  served = { unpack(state, 6) }
  if pace.extraWeight > 0 then record(math.max(now, latest), pace.extraWeight) end
end

local results = {}
for i, step in ipairs(batch.steps) do results[i] = run(step) end
for name in pairs(sums) do summed(name) end

if pace then
  flush()
  local state = { used, total, next_at, earliest, latest, unpack(served) }
  for i, number in ipairs(state) do state[i] = exact(number) end
  call('SET', KEYS[1], table.concat(state, ' '))
end
return cjson.encode({ now = now, fences = fences, steps = results })
`;
