import { type Expression, lift, references, wire } from "./expression.js";
import { nowhere, positionOf } from "./position.js";
import type { Json, Message, Node, Position } from "./protocol.js";

/** A node as the program holds it. A callback of constants has no run, since runs may share it. */
export interface Declared {
  node: Node;
  value: Expression;
  importId?: Expression;
  owner?: Run | undefined;
  callback?: (input: Json) => unknown;
}

export class Failure extends Error {
  constructor(
    readonly reason: string,
    readonly at: Position,
  ) {
    super(at.file ? `${at.file}:${at.line}: ${reason}` : reason);
  }

  static of(error: unknown, fallback = nowhere): Failure {
    if (error instanceof Failure) return error;
    return new Failure(error instanceof Error ? error.message : String(error), positionOf(error) ?? fallback);
  }
}

/** One run of a program. */
export abstract class Run {
  /** The process's one run, outside tests. It takes the callbacks whose input names no run. */
  static only: Run | undefined;
  start: Message = { type: "start" };
  readonly all: Declared[] = [];
  /** The protocol's form of all. */
  readonly nodes: Node[] = [];
  failure: Failure | undefined;
  isDeclared = false;
  private readonly numbers = new Map<Declared, number>();
  private calling = 0;

  abstract lookUp(node: Declared): Promise<Json>;

  /** Records a mistake, so that catching it cannot leave the graph without a part. */
  fail(failure: Failure): Failure {
    return (this.failure ??= failure);
  }

  guard<T>(at: Position, declare: () => T): T {
    try {
      return declare();
    } catch (error) {
      throw this.fail(Failure.of(error, at));
    }
  }

  get isDeclaring(): boolean {
    return !this.isDeclared && this.calling === 0;
  }

  add(declared: Declared): Declared {
    this.guard(declared.node.at, () => {
      if (!this.isDeclaring) {
        throw new Error("nothing can be declared inside a callback, since the plan would not show it. Pass the Output as an argument, or use ctx.forEach");
      }
      this.numberOf(declared);
    });
    return declared;
  }

  /** Adds a node after all that it refers to. */
  readonly numberOf = (declared: Declared): number => {
    if (declared.owner && declared.owner !== this) throw new Error("this uses something that another run has declared");
    let number = this.numbers.get(declared);
    if (!number) {
      number = this.nodes.push({ ...declared.node, value: wire(declared.value, this.numberOf), import: wire(declared.importId ?? null, this.numberOf) });
      this.all.push(declared);
      this.numbers.set(declared, number);
    }
    return number;
  };

  async call(declared: Declared, input: Json): Promise<Expression> {
    this.calling++;
    try {
      const result = lift(await declared.callback?.(input));
      if (!references(result).next().done) throw new Error("a callback cannot return an Output. Give it that Output as one more input, with all");
      return result;
    } catch (error) {
      throw Failure.of(error, declared.node.at);
    } finally {
      this.calling--;
    }
  }
}
