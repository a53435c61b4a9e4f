// Fernery's companion for OpenCode. `fernery init` wrote this file, and will write it again.
// It puts OpenCode's events in the words of Claude Code's hooks, and `fernery hook` does the rest.
import { spawn } from "node:child_process";

const COMMAND = ["fernery", "hook"];
const PATIENCE_MS = 950;
/** @type {Record<string, string>} */
const TOOLS = { bash: "Bash", read: "Read", grep: "Grep", glob: "Glob", edit: "Edit", write: "Write" };

/** @param {object} said @returns {Promise<Record<string, any>>} */
function run(said) {
  return new Promise((resolve) => {
    const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => (child.kill("SIGKILL"), resolve({})), PATIENCE_MS);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (part) => (printed += part));
    child.stdin.on("error", () => {}).end(JSON.stringify(said));
    child.on("error", () => (clearTimeout(timer), resolve({})));
    child.on("close", () => {
      clearTimeout(timer);
      try {
        resolve(JSON.parse(printed).hookSpecificOutput ?? {});
      } catch {
        resolve({});
      }
    });
  });
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Fernery = async ({ directory }) => {
  /** @type {Map<string, {opening?: string, size?: number, used: number, answer?: string}>} */
  const sessions = new Map();
  /** @type {Map<string, Record<string, unknown>>} */
  const pruned = new Map();

  /** @param {string} id */
  const known = (id) => sessions.get(id) ?? /** @type {never} */ (sessions.set(id, { used: 0 }).get(id));
  /** @param {string} event @param {string} id @param {object} [more] */
  const hook = (event, id, more) =>
    run({
      hook_event_name: event,
      session_id: id,
      transcript_path: "",
      cwd: directory,
      context_window: { context_window_size: known(id).size, used_tokens: known(id).used },
      ...more,
    }).catch(() => /** @type {Record<string, any>} */ ({}));
  /** @param {string} id @param {string} source */
  const start = async (id, source) => {
    known(id).opening = (await hook("SessionStart", id, { source })).additionalContext ?? "";
  };

  return {
    async event({ event }) {
      if (event.type === "message.updated" && event.properties.info.role === "assistant") {
        const { sessionID, tokens, summary } = event.properties.info;
        const used = tokens.input + tokens.cache.read + tokens.cache.write;
        if (used && !summary) known(sessionID).used = used;
      } else if (event.type === "session.idle") {
        const id = event.properties.sessionID;
        await hook("Stop", id, { stop_hook_active: false, last_assistant_message: known(id).answer });
      } else if (event.type === "session.deleted") {
        sessions.delete(event.properties.info.id);
      }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      if (known(sessionID).opening === undefined) await start(sessionID, "startup");
      const prompt = parts.map((part) => (part.type === "text" && !part.synthetic ? part.text : "")).join("\n");
      const text = (await hook("UserPromptSubmit", sessionID, { prompt })).additionalContext;
      const id = `${parts.at(-1)?.id ?? `prt_${message.id.slice(4)}`}f`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
      if (!sessionID) return;
      const session = known(sessionID);
      session.size = model.limit.context;
      if (session.opening) system.push(session.opening);
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      known(sessionID).answer = text;
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!Object.hasOwn(TOOLS, tool) || typeof result?.output !== "string") return;
      const { output, metadata } = result;
      const { filePath, newString, content, ...rest } = args;
      const kept = metadata?.truncated ? metadata.outputPath : undefined;
      const reply = await hook("PostToolUse", sessionID, {
        tool_name: TOOLS[tool],
        tool_use_id: callID,
        tool_input: { ...rest, file_path: filePath, new_string: newString },
        tool_response:
          tool === "bash"
            ? { stdout: output, exit_code: metadata?.exit, interrupted: metadata?.exit === null, persistedOutputPath: kept }
            : { type: "text", file: { content: output, numLines: output.split("\n").length } },
      });
      const shown = reply.updatedToolOutput?.stdout ?? reply.updatedToolOutput?.file?.content ?? output;
      result.output = reply.additionalContext ? `${shown}\n${reply.additionalContext}` : shown;
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      const calls = messages.flatMap(({ parts }, place) =>
        parts.flatMap((part) =>
          part.type === "tool" && part.state.status === "error" ? [{ part, age: messages.length - place }] : [],
        ),
      );
      const failed = calls
        .filter(({ part }) => !pruned.has(part.id))
        .map(({ part, age }) => ({ id: part.id, tool: part.tool, input: part.state.input, age }));
      if (failed.length) {
        const reply = await hook("PruneInputs", calls[0].part.sessionID, { failed });
        for (const [id, input] of Object.entries(reply.pruned ?? {})) pruned.set(id, input);
      }
      for (const { part } of calls) part.state.input = pruned.get(part.id) ?? part.state.input;
    },

    async "experimental.session.compacting"({ sessionID }) {
      await hook("PreCompact", sessionID, { trigger: "auto", custom_instructions: null });
      known(sessionID).used = 0;
      await start(sessionID, "compact");
    },
  };
};
