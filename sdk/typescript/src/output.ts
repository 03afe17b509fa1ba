import { type Expression, expressionKey, lift, Reference, references, Secret, step } from "./expression.js";
import { caller } from "./position.js";
import { type Declared, Run } from "./program.js";

/** A plain value, an Output of it, or a mix of the two at any depth. */
export type Input<T> = Output<T> | (unknown extends T ? unknown : T extends readonly (infer Item)[] ? readonly Input<Item>[] : T extends object ? Args<T> : T);

/** An object whose fields are Inputs. */
export type Args<T> = { [K in keyof T]: Input<Exclude<T[K], undefined>> | (undefined extends T[K] ? undefined : never) };

/** A value without its Outputs. */
export type Plain<T> = T extends Output<infer Value> ? Value : T extends object ? { -readonly [K in keyof T]: Plain<T[K]> } : T;

/** A value that may be known only during the apply. It carries what it depends on, and whether it is secret. */
export class Output<out T> {
  readonly [expressionKey]: Expression;

  constructor(expression: Expression) {
    this[expressionKey] = expression;
  }

  /**
   * Computes a value once this one is known: in the plan if it is known then, and otherwise in the apply.
   * The result is secret if any of this is. A callback cannot declare anything.
   */
  apply<R>(callback: (value: T) => R | Promise<R>): Output<Plain<R>> {
    const value = this[expressionKey];
    const owner = [...references(value)].find(({ node }) => node.owner)?.node.owner;
    const declared: Declared = { node: { kind: "callback", at: caller() }, value, owner, callback: (input) => callback(input as T) };
    // One whose result nothing uses runs too.
    (owner ?? (Run.only?.isDeclaring ? Run.only : undefined))?.add(declared);
    return new Output(new Reference(declared));
  }

  /** Takes an attribute or an element. Unlike in a callback, the others need not be known. */
  get<K extends keyof T & (string | number)>(key: K): Output<T[K]> {
    const part = step(this[expressionKey], key);
    if (part === undefined) throw new Error(`the value has no element ${JSON.stringify(key)}`);
    return new Output(part);
  }

  /** Throws, since the text would be taken for the value. */
  toString(): never {
    throw new Error("an Output has no value yet, so it cannot be made into text. Use interpolate or apply");
  }

  toJSON(): never {
    return this.toString();
  }
}

/** Makes one Output of a list, an object or a plain value, with any Outputs in it. */
export function all<const T>(value: T): Output<Plain<T>> {
  return new Output(lift(value));
}

/** Marks a value, so that it and all that is made of it are never shown. */
export function secret<T>(value: T): Output<Plain<T>> {
  return new Output(new Secret(lift(value)));
}

/** A template literal that takes Outputs. */
export function interpolate(texts: TemplateStringsArray, ...values: Input<string | number | boolean>[]): Output<string> {
  return new Output<unknown[]>(lift(values)).apply((known) =>
    texts.reduce((text, next, i) => {
      if (typeof known[i - 1] === "object") throw new Error(`value ${i} of the template is null, a list or an object`);
      return text + String(known[i - 1]) + next;
    }),
  );
}
