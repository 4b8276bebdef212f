import { type Call, InputError, paramsPath, type Recipient } from '@floodgate/contracts';
import type { Spent } from './liquid.ts';
import { type Place, TemplateProblem } from './markup/markup.ts';
import { markupNamed } from './markup/parse-mode.ts';
import { isParams, type Params, placeOf, structured } from './params.ts';
import { compileTemplate, isTemplate } from './template.ts';
import type { Variables } from './variables.ts';
import { variantPicker, variantsOf } from './variants.ts';

const MAX_DEPTH = 32;

export interface Content {
  /** The columns that the templates read. `chat_id` is always there, so it is not listed. */
  variables: string[];
  /** Those read without a `default` filter, outside a condition that tests them. */
  requiredVariables: string[];
  /** Whether recipients can get different messages. */
  personalised: boolean;
  /** Telegram's params without `chat_id`. A step with no templates is one frozen object. */
  render(step: number, recipient: Recipient): Params;
}

/** A part of the params: the same for everyone, or rendered for each. */
type Part<T = unknown> = { fixed: T; render?: never } | { render: Build<T> };
type Build<T> = (columns: Params, spent: Spent) => T;

const nothingSpent = (): Spent => ({ length: 0, steps: 0 });

const valueOf = <T>(part: Part<T>, columns: Params, spent: Spent): T =>
  part.render ? part.render(columns, spent) : part.fixed;

function inField(field: string, error: unknown): unknown {
  return error instanceof TemplateProblem
    ? new InputError(field, error.message, error.remedy)
    : error;
}

/** Builds a list or object once, if none of its parts varies. */
function assemble<T>(parts: Part[], build: Build<T>): Part<T> {
  return parts.some((part) => part.render)
    ? { render: build }
    : { fixed: Object.freeze(build({}, nothingSpent())) };
}

class ParamsCompiler {
  readonly templates: Variables[] = [];

  object(owner: Params, field: string, depth = 0): Part<Params> {
    const entries = Object.entries(owner).map(([key, value]) => {
      if (key.endsWith('parse_mode')) markupNamed(value, `${field}.${key}`);
      const template = (source: string, at: string) =>
        this.string(source, at, placeOf(owner, key, field));
      // Inside JSON text, a value's quotes would break the JSON.
      const whole = typeof value === 'string' && isTemplate(value) ? structured(key, value) : value;
      return { key, part: this.value(whole, `${field}.${key}`, depth + 1, template) };
    });
    const varying = entries.filter(({ part }) => part.render);
    const shape = Object.fromEntries(
      entries.map(({ key, part }) => [key, part.render ? undefined : part.fixed]),
    );
    return assemble(
      varying.map(({ part }) => part),
      (columns, spent) => {
        const params = { ...shape };
        for (const { key, part } of varying) params[key] = valueOf(part, columns, spent);
        return params;
      },
    );
  }

  private value(
    value: unknown,
    field: string,
    depth: number,
    template: (source: string, field: string) => Part,
  ): Part {
    if (depth > MAX_DEPTH) {
      throw new InputError(field, `is nested over ${MAX_DEPTH} levels deep`, 'Flatten the params');
    }
    if (typeof value === 'string' && isTemplate(value)) return template(value, field);
    if (isParams(value)) return this.object(value, field, depth);
    if (!Array.isArray(value)) return { fixed: value };
    const items = value.map((item, i) => this.value(item, `${field}[${i}]`, depth + 1, template));
    return assemble(items, (columns, spent) => items.map((item) => valueOf(item, columns, spent)));
  }

  private string(source: string, field: string, place: Place): Part {
    try {
      const template = compileTemplate(source, place);
      this.templates.push(template);
      return {
        render(columns, spent) {
          try {
            const text = template.render(columns, spent);
            spent.length += text.length;
            return text;
          } catch (error) {
            throw inField(field, error);
          }
        },
      };
    } catch (error) {
      throw inField(field, error);
    }
  }
}

const columnsAmong = (names: string[]): string[] =>
  [...new Set(names)].filter((name) => name !== 'chat_id');

export function compileContent(messages: readonly Call[]): Content {
  const compiler = new ParamsCompiler();
  const compile = (given: Params, field: string): Part<Params> => {
    const params = { ...given };
    delete params.chat_id;
    return compiler.object(params, field);
  };
  const steps = messages.map((message, step): Part<Params> => {
    const usual = compile(message.params, paramsPath(step, messages.length));
    const by = message.variant_by;
    if (!by) return usual;
    compiler.templates.push({ used: [by], required: [by] });
    const parts = new Map<string | undefined, Part<Params>>(
      variantsOf(message).map(([name, params]) => [name, compile(params, `variants.${name}`)]),
    );
    const pick = variantPicker(message);
    return {
      render: (columns, spent) => valueOf(parts.get(pick(columns)) ?? usual, columns, spent),
    };
  });
  const used = compiler.templates.flatMap((template) => template.used);
  return {
    variables: columnsAmong(used),
    requiredVariables: columnsAmong(compiler.templates.flatMap((template) => template.required)),
    personalised: used.length > 0,
    render(step, recipient) {
      const part = steps[step];
      if (!part) throw new RangeError(`The content has no step ${step}`);
      const columns = typeof recipient === 'object' ? recipient : { chat_id: recipient };
      return valueOf(part, columns, nothingSpent());
    },
  };
}
