import { lift, Reference } from "./expression.js";
import { type Input, Output, type Plain } from "./output.js";
import { caller } from "./position.js";
import { type Declared, Failure, type Run } from "./program.js";
import type { Json } from "./protocol.js";
import type { Provider, Resource } from "./resource.js";

/** How something is managed. On a component, they hold for all that is in it. */
export interface Options {
  /** Orders it after others, of which it uses no Output. A component counts with what it has so far. */
  dependsOn?: (Resource | Context)[];
  /** Providers other than the default ones. A module that expects a name such as "aws.peer" takes them by name. */
  provider?: Provider | Provider[] | Record<string, Provider>;
  /** Refuses any plan that destroys it. The state remembers that, also without the declaration, until false is applied. */
  protect?: boolean;
  /** Leaves the real object in place when it leaves the state. */
  retainOnDelete?: boolean;
  createBeforeDelete?: boolean;
  /** Earlier names, or whole addresses. If it has no object yet, it takes that of the first alias that has one. */
  aliases?: string[];
  /** Paths such as `tags["Owner"]`, or "*" for all. */
  ignoreChanges?: string[];
  /** Replaces it when one of the paths changes, even if the provider could update it. */
  replaceOnChanges?: string[];
  /** The ID of an existing object to take over, if the state has none. */
  import?: Input<string>;
  /** Functions that change it before it is declared. Its own run first. */
  transforms?: ((declaration: Declaration) => void)[];
}

const isText = (value: unknown) => typeof value === "string";
const isFlag = (value: unknown) => typeof value === "boolean";
const isObject = (value: unknown) => typeof value === "object" && value !== null;
const listOf = (fits: (item: unknown) => boolean) => (value: unknown) => Array.isArray(value) && value.every(fits);

const optionChecks: Record<string, (value: unknown) => boolean> = {
  dependsOn: listOf(isObject),
  provider: isObject,
  protect: isFlag,
  retainOnDelete: isFlag,
  createBeforeDelete: isFlag,
  aliases: listOf(isText),
  ignoreChanges: listOf(isText),
  replaceOnChanges: listOf(isText),
  import: (value) => isText(value) || value instanceof Output,
  transforms: listOf((item) => typeof item === "function"),
};

/** Nothing checks types when the program runs, and a misspelt protect would protect nothing. */
export function checkOptions(options: Options): void {
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(optionChecks, name)) throw new Error(`there is no option "${name}". The options are ${Object.keys(optionChecks).join(", ")}`);
    if (value !== undefined && !optionChecks[name]?.(value)) throw new Error(`the option ${name} has a value of the wrong type, as tsc would show`);
  }
}

/** What a transform may change. Its name is without those of its components. */
export interface Declaration {
  readonly kind: "resource" | "data" | "module";
  type: string;
  name: string;
  args: Record<string, unknown>;
  options: Options;
}

/** Goes before a name. Its module is set only in an alias for what was HCL. */
export interface Prefix {
  module: string;
  text: string;
}

export interface Scope {
  run: Run;
  parent?: Scope;
  /** The present one first, and then what the aliases of components make of it. */
  prefixes: [Prefix, ...Prefix[]];
  layers: Options[];
  loop: number;
  members: Declared[];
}

/** Where things are declared: the stack, a component, or the inside of a forEach. */
export class Context {
  constructor(readonly scope: Scope) {}

  static of(run: Run): Context {
    return new Context({ run, prefixes: [{ module: "", text: "" }], layers: [], loop: 0, members: [] });
  }

  /** The workspace's name. */
  get stack(): string {
    return this.scope.run.start.stack ?? "";
  }

  /** Makes a value an output of the stack. One that holds a secret is a secret. */
  export(name: string, value: unknown): void {
    const { run, loop } = this.scope;
    const at = caller();
    run.add({ owner: run, node: { kind: "output", name, loop, at }, value: run.guard(at, () => lift(value)) });
  }

  /** The same context with more options, as for a transform of the whole stack. */
  with(options: Options): Context {
    this.scope.run.guard(caller(), () => {
      checkOptions(options);
      if (options.import !== undefined || options.aliases !== undefined) throw new Error("a context cannot have the option import, and only a component's aliases");
    });
    return new Context({ ...this.scope, parent: this.scope, layers: [...this.scope.layers, options], members: [] });
  }

  /**
   * A context whose declarations get the name and an underscore before their own, and the options.
   * dependsOn takes it for all of them. Its aliases are its earlier names, or the addresses of modules.
   */
  component(name: string, options: Options = {}): Context {
    this.scope.run.guard(caller(), () => checkOptions(options));
    const { aliases: _, ...inherited } = options;
    const child = this.with(inherited);
    const under = (outer: Prefix, inner: string) => (inner.includes(".") ? { module: `${inner}.`, text: "" } : { module: outer.module, text: `${outer.text}${inner}_` });
    child.scope.prefixes = this.scope.prefixes.flatMap((outer) => [name, ...(options.aliases ?? [])].map((inner) => under(outer, inner))) as Scope["prefixes"];
    return child;
  }

  /**
   * Declares what body does once for each entry of a map, or each of a list of strings. Body runs once, at once, and stands for them all.
   * While the keys are unknown, the plan defers what it declares.
   */
  forEach<R>(over: Output<string[]>, body: (ctx: Context, key: Output<string>) => R): Output<Record<string, Plain<R>>>;
  forEach<T, R>(over: Output<Record<string, T>>, body: (ctx: Context, key: Output<string>, value: Output<T>) => R): Output<Record<string, Plain<R>>>;
  forEach(over: unknown, body: (ctx: Context, key: Output<string>, value: Output<never>) => unknown): Output<unknown> {
    const { run } = this.scope;
    const at = caller();
    return run.guard(at, () => {
      const each = run.add({ owner: run, node: { kind: "loop", loop: this.scope.loop, at }, value: lift(over) });
      const inside = this.with({});
      const loop = (inside.scope.loop = run.numberOf(each));
      const result = body(inside, new Output(new Reference(each, ["key"])), new Output(new Reference(each, ["value"])));
      return new Output(new Reference(run.add({ owner: run, node: { kind: "gather", loop, at }, value: lift(result) })));
    });
  }

  /** A value of the stack's config, which must be set unless there is a fallback. Text is read as JSON unless the fallback is a string. */
  config(key: string, fallback?: string): string;
  config(key: string, fallback: number): number;
  config(key: string, fallback: boolean): boolean;
  config<T extends object>(key: string, fallback: T): T;
  config(key: string, fallback?: unknown): unknown {
    const { config = {}, secrets = [] } = this.scope.run.start;
    if (fallback !== undefined && !Object.hasOwn(config, key) && !secrets.includes(key)) return fallback;
    const { at } = this.read(key, false).node;
    const wanted = typeof (fallback ?? "");
    let value: Json | undefined = config[key];
    try {
      if (typeof value === "string" && wanted !== "string") value = JSON.parse(value) as Json;
    } catch {
      // It is then of the wrong type.
    }
    if (typeof value === wanted && value !== null && Array.isArray(value) === Array.isArray(fallback)) return value;
    throw this.scope.run.fail(new Failure(`the config's "${key}" is not of the type ${Array.isArray(fallback) ? "list" : wanted}`, at));
  }

  /** A secret of the stack's config. The program sees its text only in callbacks. */
  requireSecret(key: string): Output<string> {
    return new Output(new Reference(this.read(key, true)));
  }

  /** Tells Cairn of a key, so that a saved plan keeps its value. */
  private read(key: string, wantsSecret: boolean): Declared {
    const { run } = this.scope;
    const at = caller();
    const isSecret = run.start.secrets?.includes(key) ?? false;
    run.guard(at, () => {
      if (!isSecret && !Object.hasOwn(run.start.config ?? {}, key)) throw new Error(`the config of the stack ${this.stack} has no "${key}". Set it with cairn config set`);
      if (isSecret && !wantsSecret) throw new Error(`"${key}" is a secret. Read it with requireSecret`);
      if (wantsSecret && !isSecret) throw new Error(`"${key}" is not stored as a secret. Set it again with cairn config set -secret`);
    });
    return run.add({ owner: run, node: { kind: "config", name: key, at }, value: null });
  }
}
