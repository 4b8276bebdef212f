import { InputError } from '@floodgate/contracts';
import { describe, expect, it } from 'vitest';
import { compileContent } from '../src/index.ts';

type Params = Record<string, unknown>;

const compile = (params: Params) => compileContent([{ method: 'sendMessage', params }]);
const render = (params: Params, columns: Params = {}) =>
  compile(params).render(0, { chat_id: 7, ...columns });
const show = (text: string, columns?: Params, parse_mode?: string) =>
  render({ text, parse_mode }, columns).text;

describe('escaping', () => {
  it.each([
    [undefined, 'Hi {{ v }}', '<3 A&B a_b*', 'Hi <3 A&B a_b*'],
    ['HTML', '<b>{{ v }}</b>', `<3 A&B "o'"`, `<b>&lt;3 A&amp;B "o'"</b>`],
    ['html', '{{ v | upcase | truncate: 2, "" }}', 'a&b', 'A&amp;'],
    ['HTML', '{{ v | escape }}', 'A&B', 'A&amp;B'],
    ['HTML', "{{ v | default: '<3' }}", '', '&lt;3'],
    ['HTML', '{{ v | raw }}', '<b>x</b>', '<b>x</b>'],
    ['HTML', '{% echo v %}{% cycle v %}', '<', '&lt;&lt;'],
    ['HTML', '{% capture c %}{{ v }}!{% endcapture %}{{ c }}', '<', '&lt;!'],
    ['HTML', '<code class="{{ v }}">', '"', '<code class="&quot;">'],
    ['HTML', '<a href="{{ v }}">', 'https://a.b/?c&d', '<a href="https://a.b/?c&amp;d">'],
    ['HTML', "<a href='t.me/{{ v }}'>{{ v }}", "&'", "<a href='t.me/%26%27'>&amp;'"],
    ['HTML', '<a href="t.me/{{ v | url_encode }}">', 'a b', '<a href="t.me/a%20b">'],
    ['HTML', '{% if v %}<a href="t.me/{% endif %}{{ v }}">', '&', '<a href="t.me/%26">'],
    ['MarkdownV2', '*{{ v }}*', 'a_b*\\', '*a\\_b\\*\\\\*'],
    ['MarkdownV2', '_{{ v }}_', '', '_**_'],
    ['MarkdownV2', '[{{ v }}](t.me/{{ v }})', '(a)', '[\\(a\\)](t.me/%28a%29)'],
    ['MarkdownV2', '[x]({{ v }})', 'https://a.b/(c)', '[x](https://a.b/(c\\))'],
    ['MarkdownV2', '```{{ v }}```', 'a b', '```\na b```'],
    ['Markdown', '{{ v }}', 'a_b*', 'a\\_b\\*'],
    ['Markdown', '*{{ v }}*', 'a_b*c', '*a_b*\\**c*'],
    ['Markdown', '{{ v }}*x*', 'a\\', 'a_\\_*x*'],
    ['Markdown', '[x]({{ v }})', 'https://a.b/(c)', '[x](https://a.b/(c%29)'],
  ])('in %s, %s shows %j as %s', (mode, template, v, expected) => {
    expect(show(template, { v }, mode)).toBe(expected);
  });

  it('refuses a value that a legacy Markdown link label cannot hold', () => {
    expect(() => show('[{{ v }}](t.me)', { v: 'a]' }, 'Markdown')).toThrow(/HTML or MarkdownV2/);
  });

  it('leaves button labels alone and encodes values inside button URLs', () => {
    const keyboard = (...row: Params[]) => ({ inline_keyboard: [row] });
    const reply_markup = keyboard(
      { text: '{{ v }}', url: 'https://a.b/?n={{ v }}&id={{ chat_id }}' },
      { text: 'Go', web_app: { url: '{{ link }}' } },
    );
    const columns = { v: 'A&B "', link: 'https://a.b/?c=d&e' };
    const expected = keyboard(
      { text: 'A&B "', url: 'https://a.b/?n=A%26B%20%22&id=7' },
      { text: 'Go', web_app: { url: 'https://a.b/?c=d&e' } },
    );
    for (const given of [reply_markup, JSON.stringify(reply_markup)]) {
      const params = render({ parse_mode: 'HTML', reply_markup: given }, columns);
      expect(params.reply_markup).toEqual(expected);
    }
  });

  it("escapes each album item for the item's own parse mode", () => {
    const media = ['HTML', 'MarkdownV2', undefined].map((parse_mode) => ({
      media: 'https://a.b/{{ v }}.png',
      caption: '{{ v }}',
      title: '{{ v }}',
      parse_mode,
    }));
    expect(render({ media }, { v: '<_' }).media).toMatchObject([
      { media: 'https://a.b/%3C_.png', caption: '&lt;_', title: '<_' },
      { caption: '<\\_' },
      { caption: '<_' },
    ]);
  });

  it("escapes a poll's parts for their own parse modes", () => {
    const poll = { question: '{{ v }}', question_parse_mode: 'HTML', options: ['{{ v }}'] };
    expect(render(poll, { v: '<' })).toMatchObject({ question: '&lt;', options: ['<'] });
  });
});

describe('rendering', () => {
  it('returns one frozen copy of a step without templates, less its chat_id', () => {
    const params = { chat_id: 1, text: 'Hi', reply_markup: { inline_keyboard: [] } };
    const content = compile(params);
    const first = content.render(0, 7);
    expect(first).toEqual({ text: 'Hi', reply_markup: { inline_keyboard: [] } });
    expect(content.render(0, 8)).toBe(first);
    expect([first, first.reply_markup, params].map(Object.isFrozen)).toEqual([true, true, false]);
    expect(content.personalised).toBe(false);
  });

  it('gives a bare id its chat_id', () => {
    const content = compile({ text: '{{ chat_id }}' });
    expect(content.render(0, 7000000001)).toEqual({ text: '7000000001' });
    expect(content).toMatchObject({ variables: [], personalised: true });
  });

  it('reads columns with non-Latin names', () => {
    expect(show('{{ имя }} {{ 名前 | upcase }}', { имя: 'Аня', 名前: 'a' })).toBe('Аня A');
  });

  it('takes an empty cell for missing, and zero for a value', () => {
    expect(show('{% if v %}yes{% else %}no{% endif %}', { v: '' })).toBe('no');
    expect(show("{{ v | default: 'none' }}", { v: 0 })).toBe('0');
  });

  it('never runs a value as a template', () => {
    expect(show('{{ v }}', { v: '{{ chat_id }}' })).toBe('{{ chat_id }}');
  });

  it('tells required columns from those with a default or a guard', () => {
    const content = compile({
      text: `{{ a }} {{ b | default: c }} {% if d %}{{ d }} {{ e }}{% endif %}
        {% assign local = 1 %}{{ local }} {% case f %}{% when 'ru' %}{% endcase %}`,
    });
    expect(content.variables).toEqual(['a', 'b', 'c', 'd', 'e', 'f']);
    expect(content.requiredVariables).toEqual(['a', 'c', 'e']);
  });

  it.each([
    '{{ constructor }}{{ __proto__ }}',
    '{{ v.constructor.name }}{{ v.__proto__ }}',
    '{% for i in (1..1) %}{{ forloop.__proto__ }}{{ forloop.constructor.name }}{% endfor %}',
  ])('shows no prototype for %s', (template) => {
    expect(show(template, { v: {} })).toBe('');
  });

  it.each([
    ['a huge range', '{% for i in (1..999999999) %}{% endfor %}'],
    ['nested loops', '{% for i in (1..200) %}{% for j in (1..200) %}{% endfor %}{% endfor %}'],
    ['doubling', '{% for i in (1..40) %}{% capture v %}{{ v }}{{ v }}{% endcapture %}{% endfor %}'],
    ['a long result', '{{ v }}{{ v }}'],
  ])('stops at %s', (_, template) => {
    expect(() => show(template, { v: 'x'.repeat(60_000) })).toThrow(InputError);
  });

  it.each([
    ['{{ v }}', /over 100000 characters/],
    ['{% for i in (1..3000) %}{% endfor %}', /over 10000 steps/],
    ['{% assign w = v | append: v %}', /memory/],
  ])('bounds all strings of a message together: %s', (template, problem) => {
    const row = { chat_id: 7, v: 'x'.repeat(60_000) };
    const one = compile({ text: template });
    for (let again = 0; again < 20; again++) one.render(0, row);
    expect(() => compile({ options: Array(20).fill(template) }).render(0, row)).toThrow(problem);
  });
});

describe('compiling', () => {
  it.each([
    [{ text: 'Hi {{ name' }, /^params\.text: .*not closed/],
    [{ text: '{{ name | shout }}' }, /^params\.text: .*undefined filter: shout/],
    [{ text: '{{ name | constructor }}' }, /^params\.text: .*undefined filter/],
    [{ text: '{{ First Name }}' }, /Write first_name/],
    [{ text: "{% include 'notes.txt' %}" }, /read no files/],
    [{ text: "{% liquid\nrender 'notes.txt' %}" }, /read no files/],
    [{ text: "{% layout 'notes.txt' %}" }, /read no files/],
    [{ text: 'x', parse_mode: 'BBCode' }, /^params\.parse_mode: "BBCode" is not a parse mode/],
    [{ text: '{{ v }}', entities: [{ type: 'bold', offset: 0, length: 1 }] }, /offsets/],
    [{ text: '<a href={{ v }}>', parse_mode: 'HTML' }, /Quote the attribute/],
    [{ media: [{ caption: '{% if %}' }] }, /^params\.media\[0\]\.caption: /],
  ])('refuses %j', (params, message) => {
    expect(() => compile(params)).toThrow(message);
  });

  it('names the step at fault', () => {
    const messages = ['fine', '{{'].map((text) => ({ method: 'sendMessage', params: { text } }));
    expect(() => compileContent(messages)).toThrow(/^messages\[1\]\.params\.text: /);
  });
});
