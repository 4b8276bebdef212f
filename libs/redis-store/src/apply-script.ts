import { SLOT_LANES } from '@floodgate/engine';

/**
 * Applies one batch. KEYS[1] is the space's window; every other key shares its hash tag, ARGV[1].
 * ARGV[2] is the packed batch. The reply is JSON too, which is far cheaper than nested replies.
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

local function find(name, field)
  if field == '' then return call('GET', prefix .. name) or '' end
  return call('HGET', summed(name), field) or ''
end

local function write(op, name, first, second)
  if op == 'add' then
    local sum = sums[name] or {}
    sums[name], sum[first] = sum, (sum[first] or 0) + second
    return
  end
  local key = summed(name)
  if op == 'set' then
    if first == '' then
      if second == '' then call('DEL', key) else call('SET', key, second) end
    elseif second == '' then call('HDEL', key, first)
    else call('HSET', key, first, second) end
  elseif op == 'lease' then
    if first == '' then call('DEL', key) else call('SET', key, first, 'PX', second) end
  elseif op == 'insert' then call('ZADD', key, '0', first)
  elseif op == 'remove' then call('ZREM', key, first)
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

local fences, standing, packed, position = {}, {}, batch.packed, 1
local function run()
  local first_fence = position + 4
  local first_guard = first_fence + packed[position]
  local slot = first_guard + 3 * packed[position + 1]
  local first_write = slot + packed[position + 2]
  position = first_write + 4 * packed[position + 3]

  local holds = true
  for i = first_fence, first_guard - 1 do holds = holds and standing[packed[i] + 1] end
  for i = first_guard, slot - 1, 3 do
    holds = holds and find(packed[i], packed[i + 1]) == packed[i + 2]
  end
  if not holds then
    local found = { false }
    for i = first_guard, slot - 1, 3 do found[#found + 1] = find(packed[i], packed[i + 1]) end
    return found
  end
  local result = 0
  if slot < first_write then
    result = take(packed[slot], packed[slot + 1], packed[slot + 2])
    if type(result) == 'number' then return result end
  end
  for i = first_write, position - 1, 4 do write(packed[i], packed[i + 1], packed[i + 2], packed[i + 3]) end
  return result
end

if batch.gated then
  local result = run()
  if result ~= 0 then return cjson.encode({ now = now, gated = result }) end
end
for i, fence in ipairs(batch.fences) do
  fences[i] = find(fence[1], fence[2])
  standing[i] = fences[i] == fence[3]
end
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
while packed[position] do results[#results + 1] = run() end
for name in pairs(sums) do summed(name) end

if pace then
  flush()
  local state = { used, total, next_at, earliest, latest, unpack(served) }
  for i, number in ipairs(state) do state[i] = exact(number) end
  call('SET', KEYS[1], table.concat(state, ' '))
end
return cjson.encode({ now = now, fences = fences, steps = results })
`;
