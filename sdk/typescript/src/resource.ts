import { checkOptions, Context, type Declaration, type Options, type Scope } from "./context.js";
import { lift, Reference } from "./expression.js";
import { Output } from "./output.js";
import { caller } from "./position.js";
import type { Declared } from "./program.js";
import type { Node } from "./protocol.js";

// Not a field, which an attribute's name could clash with.
const declarations = new WeakMap<object, Declared>();

function declarationOf(thing: object): Declared {
  const declared = declarations.get(thing);
  if (!declared) throw new Error("dependsOn takes resources and components, and provider takes providers");
  return declared;
}

/** A resource of any type. Its nested blocks are values. The classes that cairn sdk generate writes are built on it. */
export class Resource {
  declare private readonly isResource: true;

  constructor(ctx: Context, type: string, name: string, args: object = {}, options: Options = {}) {
    const kind = this instanceof Data ? "data" : this instanceof Module ? "module" : "resource";
    const declared = declare(ctx.scope, { kind, type, name, args: { ...args }, options });
    declarations.set(this, declared);
    for (let scope: Scope | undefined = ctx.scope; scope; scope = scope.parent) scope.members.push(declared);
  }
}

/** A data source, whose arguments may be Outputs. */
export class Data extends Resource {}

/** A call of one of the HCL modules that the program block of cairn.hcl names. Its type is that name. */
export class Module extends Resource {}

/** One of a resource's attributes, or of a module's outputs. */
export function attribute<T = unknown>(resource: Resource, name: string): Output<T> {
  return new Output(new Reference(declarationOf(resource), [name]));
}

/** Settings for the provider of a local name. Those named "default" serve all that names no others. */
export class Provider {
  constructor(
    ctx: Context,
    readonly localName: string,
    name: string,
    args: object = {},
  ) {
    const { run, prefixes, loop } = ctx.scope;
    const node: Node = { kind: "provider", type: localName, name: name === "default" ? name : prefixes[0].text + name, loop, at: caller() };
    run.guard(node.at, () => {
      if (name === "default" && prefixes[0].text) throw new Error("a default provider serves the whole stack, so a component cannot declare one");
      declarations.set(this, run.add({ owner: run, node, value: lift(args) }));
    });
  }
}

/** Reads a data source at once, and gives its attributes as plain values. The sensitive ones are null. */
export async function lookup<T>(ctx: Context, type: string, args: object = {}, options: Options = {}): Promise<T> {
  // It is read now, so it cannot wait for what its component waits for.
  const now = { ...ctx.scope, layers: ctx.scope.layers.map((layer) => ({ ...layer, dependsOn: [] })) };
  return (await now.run.lookUp(declare(now, { kind: "data", type, name: "lookup", args: { ...args }, options }))) as T;
}

/** Where another stack's state is: in its folder, on the team server as TEAM/NAME, or in a backend. Without a workspace, it has this stack's name. */
export type StackPlace = ({ dir: string } | { stack: string } | { backend: string; config: object }) & { workspace?: string };

/** Another stack's outputs. Its secrets stay secret. */
export function stackReference<T = Record<string, unknown>>(ctx: Context, name: string, place: StackPlace): Output<T> {
  const where =
    "dir" in place
      ? { backend: "local", config: { path: `${place.dir}/terraform.tfstate`, workspace_dir: `${place.dir}/terraform.tfstate.d` } }
      : "stack" in place
        ? { backend: "cairn", config: { stack: place.stack } }
        : place;
  return attribute(new Data(ctx, "terraform_remote_state", name, { ...where, workspace: place.workspace ?? ctx.stack }), "outputs");
}

function providersOf({ provider = [] }: Options): Record<string, Provider> {
  const given = provider instanceof Provider ? [provider] : provider;
  return Array.isArray(given) ? Object.fromEntries(given.map((p) => [p.localName, p])) : given;
}

/** Lets the inner options win. A data source takes from its components only what it can have. */
function merge(scope: Scope, { kind, type, options: own }: Declaration): Options {
  const layers = [...scope.layers, own];
  checkOptions(own);
  const managing = kind === "data" ? [own] : layers;
  const local = type.split("_")[0] ?? "";
  let provider: Record<string, Provider> = Object.assign({}, ...layers.map(providersOf));
  if (kind !== "module") provider = own.provider ? providersOf(own) : provider[local] ? { [local]: provider[local] } : {};
  return {
    ...Object.assign({}, ...managing.map((layer) => Object.fromEntries(Object.entries(layer).filter(([, value]) => value !== undefined)))),
    provider,
    dependsOn: layers.flatMap((layer) => layer.dependsOn ?? []),
    ignoreChanges: managing.flatMap((layer) => layer.ignoreChanges ?? []),
    replaceOnChanges: managing.flatMap((layer) => layer.replaceOnChanges ?? []),
    transforms: layers.reverse().flatMap((layer) => layer.transforms ?? []),
  };
}

/** Gives each of a declaration's names each of its components'. */
function aliasesOf(scope: Scope, { kind, type, name, options: { aliases = [] } }: Declaration): string[] {
  if (kind === "data") return aliases;
  const addresses = scope.prefixes.flatMap(({ module, text }) =>
    [name, ...aliases].map((inner) => (inner.includes(".") ? inner : `${module}${kind === "module" ? kind : type}.${text}${inner}`)),
  );
  // Its own name as an alias can only mean that it has moved into the component.
  if (aliases.includes(name)) addresses.push(`${kind === "module" ? kind : type}.${name}`);
  return [...new Set(addresses)].slice(1);
}

function declare(scope: Scope, d: Declaration): Declared {
  const { run } = scope;
  const at = caller();
  return run.guard(at, () => {
    d.options = merge(scope, d);
    for (const transform of d.options.transforms ?? []) {
      const returned: unknown = transform(d);
      if (returned !== d && ["then", "args", "options", "props", "opts"].some((key) => key in Object(returned))) {
        throw new Error("a transform changes the declaration that it is given. It cannot return another, or be async");
      }
      checkOptions(d.options);
    }
    const o = d.options;
    const node: Node = {
      kind: d.kind,
      type: d.type,
      name: scope.prefixes[0].text + d.name,
      loop: scope.loop,
      at,
      depends_on: (o.dependsOn ?? []).flatMap((other) => (other instanceof Context ? other.scope.members : [declarationOf(other)])).map(run.numberOf),
      providers: Object.fromEntries(Object.entries(providersOf(o)).map(([name, p]) => [name, run.numberOf(declarationOf(p))])),
      protect: o.protect,
      retain_on_delete: o.retainOnDelete,
      create_before_delete: o.createBeforeDelete,
      aliases: aliasesOf(scope, d),
      ignore_changes: o.ignoreChanges,
      replace_on_changes: o.replaceOnChanges,
    };
    return run.add({ owner: run, node, value: lift(d.args), importId: lift(o.import) });
  });
}
