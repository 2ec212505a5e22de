// Forwards OpenCode's events to mem, which decides everything. One file serves 1.x and 2.x.
import { spawn } from "node:child_process"
import { accessSync, constants, statSync } from "node:fs"
import { homedir } from "node:os"
import { delimiter, isAbsolute, join } from "node:path"
import { createInterface } from "node:readline"

const FEATURES = [] // filled in by `mem setup`
const WARM = true // false after `mem setup --hooks command`
const TIMEOUT_MS = 10_000
const WAKE_STATUS = 2
const FEEDBACK = /^(?:Error: )?The user rejected permission.*? with the following feedback: (.+)/s // in 1.x
const PROMPT_END = 8_000 // characters kept from each end of a long prompt

// The folders being served, with their features. 1.x loads both the project's copy of this file and the global one.
const served = (globalThis[Symbol.for("mem.served")] ??= new Map())

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function findProgram(name) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local/share/mem/bin")]
  // A relative entry would let a repository supply the program.
  return folders.filter(isAbsolute).map((folder) => join(folder, name)).find(isProgram)
}

const launch = ([program, ...words], stdio, detached) =>
  spawn(findProgram(program), [...words, "--host", "opencode"], { stdio, detached })

async function run(command, event) {
  let timer
  try {
    const child = launch(command, ["pipe", "pipe", "ignore"])
    const reply = await new Promise((resolve, reject) => {
      let text = ""
      timer = setTimeout(() => {
        child.kill("SIGKILL")
        reject(new Error("timed out"))
      }, TIMEOUT_MS)
      child.on("error", reject).on("close", () => resolve(text))
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk))
      child.stdin.on("error", () => {}).end(JSON.stringify(event))
    })
    return JSON.parse(reply) ?? {}
  } catch {
    return {}
  } finally {
    clearTimeout(timer)
  }
}

// One child answers every event, with the model loaded. What it leaves unanswered goes to a command, so that the
// gate is never off.
function keepChild(cwd) {
  let current
  let count = 0
  let isOver = !WARM

  function begin() {
    // Detached, as 2.x signals its process group before the last events are sent. It ends with its input.
    const child = launch(["mem", "hook", "--serve", "--cwd", cwd], ["pipe", "pipe", "ignore"], true)
    const self = { child, pending: new Map() }
    const gone = () => {
      if (current === self) current = undefined
      if (!self.hasAnswered) isOver = true // it cannot start, or is a release without `--serve`
      for (const { reject } of self.pending.values()) reject(new Error("the child has gone"))
    }
    child.on("error", gone).on("close", gone)
    child.stdin.on("error", () => {})
    createInterface({ input: child.stdout }).on("line", quietly((line) => {
      const { id, answer, outdated } = JSON.parse(line)
      self.pending.get(id).resolve(answer)
      self.hasAnswered = true
      if (outdated && current === self) retire()
    }))
    return self
  }

  function retire() {
    current?.child.stdin.end() // it ends once it has answered all
    current = undefined
  }

  async function ask(request) {
    const { child, pending } = (current ??= begin())
    const id = ++count
    const timer = setTimeout(() => {
      child.kill("SIGKILL")
      pending.get(id)?.reject(new Error("timed out"))
    }, TIMEOUT_MS)
    try {
      const answer = await new Promise((resolve, reject) => {
        pending.set(id, { resolve, reject })
        child.stdin.write(`${JSON.stringify({ id, ...request })}\n`)
      })
      return JSON.parse(answer || "{}")
    } finally {
      clearTimeout(timer)
      pending.delete(id)
    }
  }

  if (!isOver) quietly(() => (current = begin()))()
  return {
    async run(command, event) {
      const request = { event, gate: command[0] === "mem-gate", with: command[3] }
      return isOver ? run(command, event) : ask(request).catch(() => run(command, event))
    },
    close() {
      isOver = true
      retire()
    },
  }
}

// A waiter runs beside an idle session, and exits with the words to wake it.
function startWaiter(command, event, wake) {
  const child = launch([...command, "--wait"], ["pipe", "ignore", "pipe"])
  let text = ""
  child.on("error", () => {}).on("close", (status) => status === WAKE_STATUS && text && wake(text))
  child.stderr.setEncoding("utf8").on("data", (chunk) => (text += chunk))
  child.stdin.on("error", () => {}).end(JSON.stringify(event))
  return child
}

class Denial extends Error {}

// A hook that throws fails the user's prompt or tool call, which only a denial may do.
const quietly = (hook) => async (...args) => {
  try {
    await hook(...args)
  } catch (error) {
    if (error instanceof Denial) throw error
  }
}

const isDisabled = () => !/^(|0|false|no)$/i.test(process.env.MEM_DISABLE ?? "")
const isMemTool = (name) => name.startsWith("mem_")
const isShell = (name) => name === "bash" || name === "shell"
const isWatched = (name) => isMemTool(name) || isShell(name) || /^(read|edit|write|(apply_)?patch)$/.test(name)

function clip(text) {
  if (text.length <= 2 * PROMPT_END) return text
  const ends = `${text.slice(0, PROMPT_END)}\n${text.slice(1 - PROMPT_END)}`
  return ends.toWellFormed() // a cut may fall inside a surrogate pair
}

// What both lines share. Returns nothing if this copy of the plugin is to stay idle.
function connect({ cwd, parentOf, resume, toast, endings }) {
  if (isDisabled() || !findProgram("mem")) return
  if (served.has(cwd)) return void served.get(cwd).push(...FEATURES)
  const features = [...FEATURES]
  served.set(cwd, features)
  const sessions = new Map()
  const verdicts = new Map() // the gate's, on the calls that are under way
  const child = keepChild(cwd)
  let closed = false

  function hookCommand() {
    const named = ["chat", "alerts"].filter((name) => features.includes(name))
    return ["mem", "hook", ...(named.length ? ["--with", named.join(",")] : [])]
  }

  async function identify(id) {
    const parent = await parentOf(id).catch(() => undefined)
    return parent ? { session_id: (await session(parent).names).session_id, agent_id: id } : { session_id: id }
  }

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { names: identify(id), last: Promise.resolve(), held: [] })
    return sessions.get(id)
  }

  // A session's events go one at a time, in order.
  function exchange(command, id, hook_event_name, fields) {
    const state = session(id)
    return (state.last = state.last.then(async () => {
      const reply = await child.run(command, { hook_event_name, ...(await state.names), cwd, ...fields })
      if (reply.notice && toast) quietly(toast)(reply.notice)
      return reply
    }))
  }

  const send = async (id, name, fields) => (await exchange(hookCommand(), id, name, fields)).context

  const start = (id, source) => (session(id).brief = send(id, "SessionStart", { source }))

  // A synthetic prompt is not forwarded, so the mail is fetched here.
  async function wake(id, prompt) {
    await resume(id, (await send(id, "UserPromptSubmit", { prompt })) || prompt)
  }

  // The answer to a rejection has no result to go with, so it waits for the next result or prompt.
  async function withHeld(id, ...texts) {
    const held = await Promise.all(session(id).held.splice(0))
    return [...held, ...texts].filter(Boolean).join("\n")
  }

  return {
    async prompt(id, text) {
      const state = session(id)
      state.waiter?.kill()
      state.brokenOff = false
      await (state.brief ?? start(id, "startup"))
      // A sub-agent's prompt is written by a model, not by a person.
      if (!text || (await state.names).agent_id) return
      return withHeld(id, await send(id, "UserPromptSubmit", { prompt: clip(text) }))
    },
    brief: (id) => sessions.get(id)?.brief,
    topSession: async (id) => (await session(id).names).session_id,
    async beforeTool(id, tool_name, tool_input, tool_use_id, may_ask) {
      if (!features.includes("gate")) return
      const verdict = await exchange(["mem-gate"], id, "PreToolUse", { tool_name, tool_input, tool_use_id, may_ask })
      if (verdict.decision === "deny") throw new Denial(verdict.reason)
      if (verdict.decision || verdict.context) verdicts.set(tool_use_id, verdict)
    },
    verdictOn: (call) => verdicts.get(call),
    // Advice cannot reach the model before a tool runs, so it comes with the result.
    async toolUsed(id, tool_name, tool_input, tool_use_id, output, exitCode) {
      const advice = verdicts.get(tool_use_id)?.context
      verdicts.delete(tool_use_id)
      const tool_response = { output: clip(isShell(tool_name) ? String(output ?? "") : ""), exitCode }
      const fields = { tool_name, tool_input, tool_use_id, tool_response }
      return withHeld(id, advice, isWatched(tool_name) && (await send(id, "PostToolUse", fields)))
    },
    rejected(id, tool_use_id, message) {
      if (message) session(id).held.push(send(id, "PostToolUseFailure", { tool_use_id, message: clip(message) }))
    },
    compacting: (id) => send(id, "PreCompact"),
    compacted: (id) => start(id, "compact"),
    brokenOff: (id) => sessions.has(id) && (session(id).brokenOff = true),
    async idle(id) {
      const state = session(id)
      const fields = state.continued && { stop_hook_active: true }
      const { follow_up, ending } = await exchange(hookCommand(), id, "Stop", fields)
      state.continued = follow_up || undefined
      if (follow_up) return resume(id, follow_up)
      const names = await state.names
      if (closed || names.agent_id) return
      // Not awaited: a compaction may have to wait until this hook has returned.
      if (endings[ending] && !state.brokenOff) quietly(endings[ending])(id)
      state.waiter?.kill()
      const event = { hook_event_name: "Stop", ...names, cwd }
      state.waiter = startWaiter(hookCommand(), event, (text) => quietly(wake)(id, text))
    },
    waiting: (id, tool_name) => !closed && features.includes("alerts") && send(id, "PermissionRequest", { tool_name }),
    async close() {
      closed = true
      served.delete(cwd)
      // `opencode run` exits as soon as the session is idle, without waiting for event handlers.
      const end = async ([id, state]) => {
        state.waiter?.kill()
        await ((await state.names).agent_id ? state.last : send(id, "SessionEnd"))
      }
      await Promise.all([...sessions].map(end))
      child.close()
    },
  }
}

async function serveVersion1({ client, directory }) {
  const models = new Map() // each session's, which is to write its summary
  const mem = connect({
    cwd: directory,
    parentOf: async (id) => (await client.session.get({ path: { id } })).data.parentID,
    resume: (id, text) =>
      client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } }),
    toast: (message) => client.tui.showToast({ body: { message, variant: "info" } }),
    endings: {
      compact: (id) => client.session.summarize({ path: { id }, body: models.get(id) }),
      // Closing the screen would also end every other session that is at work in it.
      async exit(id) {
        const states = Object.entries((await client.session.status()).data)
        if (states.some(([other, { type }]) => other !== id && type !== "idle")) return
        await client.tui.publish({ body: { type: "tui.command.execute", properties: { command: "app.exit" } } })
      },
    },
  })
  if (!mem) return {}
  const hooks = {
    async "chat.message"({ sessionID }, { message, parts }) {
      models.set(sessionID, { providerID: message.model?.providerID, modelID: message.model?.modelID })
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored)
      const text = await mem.prompt(sessionID, typed.map((part) => part.text).join("\n"))
      if (!text) return
      const id = `${parts.at(-1).id}m` // sorts after the user's own parts
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const text = await mem.brief(sessionID)
      if (text) system.push(text)
    },
    // 1.x tells neither MCP servers nor shell commands which session they serve.
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      await mem.beforeTool(sessionID, tool, args, callID, false)
      if (isMemTool(tool)) args._session = await mem.topSession(sessionID)
    },
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = await mem.topSession(sessionID)
    },
    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const { _session, ...input } = args ?? {}
      const text = await mem.toolUsed(sessionID, tool, input, callID, result.output, result.metadata?.exit)
      if (text && result.content) result.content.push({ type: "text", text })
      else if (text) result.output += `\n\n${text}`
    },
    async "experimental.session.compacting"({ sessionID }, { context }) {
      const text = await mem.compacting(sessionID)
      if (text) context.push(text)
    },
    async event({ event: { type, properties } }) {
      if (type === "session.compacted") await mem.compacted(properties.sessionID)
      if (type === "message.part.updated" && properties.part.state?.status === "error") {
        const { sessionID, callID, state } = properties.part
        mem.rejected(sessionID, callID, FEEDBACK.exec(state.error)?.[1])
      }
      if (type === "session.error") mem.brokenOff(properties.sessionID)
      if (type === "session.idle") await mem.idle(properties.sessionID)
      if (type === "permission.asked") await mem.waiting(properties.sessionID, properties.permission)
    },
    dispose: mem.close,
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, quietly(hook)]))
}

async function serveVersion2(ctx) {
  if (!ctx.session) return // 1.x calls this too, with less to offer
  // There is no toast: 2.x runs plugins in its background service, away from the screen.
  const mem = connect({
    cwd: ctx.location.directory,
    parentOf: async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
    resume: (sessionID, text) => ctx.session.synthetic({ sessionID, text }),
    endings: { compact: (sessionID) => ctx.session.compact({ sessionID }) },
  })
  if (!mem) return
  // The event that ends a compaction comes after the next request has gone, so the next hook stands for it.
  const compacting = new Set()
  const on = quietly((area, name, hook) => area.hook(name, quietly(hook)))
  const onTurn = (name, hook) =>
    on(ctx.session, name, (event) => {
      if (compacting.delete(event.sessionID)) mem.compacted(event.sessionID)
      return hook(event)
    })
  await onTurn("prompt", async ({ sessionID, prompt }) => {
    const text = await mem.prompt(sessionID, prompt.text)
    if (text) await ctx.session.synthetic({ sessionID, text, resume: false })
  })
  await onTurn("context", async ({ sessionID, system }) => {
    const text = await mem.brief(sessionID)
    if (text) system.push({ type: "text", text })
  })
  await onTurn("experimental.idle", ({ sessionID }) => mem.idle(sessionID))
  await on(ctx.session, "compaction", async ({ sessionID, system }) => {
    const text = await mem.compacting(sessionID)
    if (text) system.push({ type: "text", text })
    compacting.add(sessionID)
  })
  // Only the tools that are known to pass through `evaluate` can be put to the user.
  await on(ctx.tool, "execute.before", (call) =>
    mem.beforeTool(call.sessionID, call.tool, call.input, call.id, isWatched(call.tool)),
  )
  await on(ctx.permission, "evaluate", (request) => {
    const { decision, reason } = mem.verdictOn(request.source?.id) ?? {}
    if (decision === "ask" && request.effect !== "deny") Object.assign(request, { effect: "ask", message: reason })
  })
  await on(ctx.tool, "execute.after", async (call) => {
    if (call.status !== "completed") return mem.rejected(call.sessionID, call.id, call.error?.error?.feedback)
    const { output, metadata } = call.result
    const text = await mem.toolUsed(call.sessionID, call.tool, call.input, call.id, output?.output, metadata?.exit)
    if (text) call.result = { ...call.result, content: [...call.result.content, { type: "text", text }] }
  })
  quietly(async () => {
    for await (const { type, data, location } of ctx.event.subscribe()) {
      if (type === "permission.asked" && location?.directory === ctx.location.directory) {
        mem.waiting(data.sessionID, data.action)
      }
    }
  })()
  return mem.close
}

export default { id: "mem", server: serveVersion1, setup: serveVersion2 }
