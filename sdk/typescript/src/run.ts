import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { Context } from "./context.js";
import { wire } from "./expression.js";
import { nowhere } from "./position.js";
import { type Declared, Failure, Run } from "./program.js";
import { type Json, type Message, version } from "./protocol.js";

/** Declares a stack. */
export type Program = (ctx: Context) => unknown;

class Session extends Run {
  private sent = 0;
  private readonly asking = new Map<number, (answer: Json) => void>();

  constructor(
    private readonly socket: Socket,
    private readonly program: Program,
  ) {
    super();
  }

  send(message: Message): void {
    this.socket.write(`${JSON.stringify(message)}\n`);
  }

  override fail(failure: Failure): Failure {
    if (!this.failure) this.send({ type: "failed", error: failure.reason, at: failure.at });
    this.socket.ref();
    return super.fail(failure);
  }

  private sendNodes(message: Message): void {
    this.socket.ref();
    this.send({ ...message, nodes: this.nodes.slice(this.sent) });
    this.sent = this.nodes.length;
  }

  lookUp(declared: Declared): Promise<Json> {
    const id = this.numberOf(declared);
    this.sendNodes({ type: "lookup", id, node: id });
    return new Promise((resolve) => this.asking.set(id, resolve));
  }

  async receive(message: Message): Promise<void> {
    const { type, id = 0, node = 0, value = null } = message;
    if (type === "start") {
      await this.declare(message);
    } else if (type === "result") {
      this.asking.get(id)?.(value);
      if (this.asking.delete(id) && this.asking.size === 0 && !this.failure) this.socket.unref();
    } else if (type === "call") {
      await this.call(this.all[node - 1] as Declared, value).then(
        (result) => this.send({ type: "result", id, value: wire(result, this.numberOf) }),
        (failure: Failure) => this.send({ type: "result", id, error: `a callback failed: ${failure.reason}`, at: failure.at }),
      );
    }
  }

  // The graph is whole only when Node.js has nothing left to do, since a promise that nobody awaits may still declare.
  private async declare(start: Message): Promise<void> {
    let hasReturned = false;
    this.start = start;
    Run.only = this;
    this.socket.unref();
    process.once("beforeExit", () => {
      if (!hasReturned) this.fail(new Failure("it awaits a promise that nothing will settle", nowhere));
      if (Number(process.exitCode ?? 0) !== 0) this.fail(new Failure(`it has set the exit code ${process.exitCode}`, nowhere));
      this.isDeclared = true;
      if (!this.failure) this.sendNodes({ type: "declared" });
    });
    await this.program(Context.of(this));
    hasReturned = true;
  }
}

let session: Session | undefined;

/** The whole of a program's main file. It declares the stack, serves callbacks until Cairn is done, and exits. */
export function run(program: Program): void {
  const { CAIRN_PROGRAM_ADDRESS: address, CAIRN_PROGRAM_TOKEN: token = "" } = process.env;
  if (!address) {
    console.error("This program declares a stack for Cairn. Run cairn preview or cairn up in its folder.");
    process.exit(2);
  }
  if (session) throw session.fail(Failure.of(new Error("a program calls run only once")));
  const { hostname, port } = new URL(`tcp://${address}`);
  const socket = connect({ host: hostname, port: Number(port), noDelay: true });
  const current = (session = new Session(socket, program));
  process.on("uncaughtException", (error) => current.fail(Failure.of(error)));
  socket.on("close", () => process.exit());
  current.send({ type: "hello", version, token });
  createInterface({ input: socket }).on("line", (line) => {
    current.receive(JSON.parse(line) as Message).catch((error: unknown) => current.fail(Failure.of(error)));
  });
}
