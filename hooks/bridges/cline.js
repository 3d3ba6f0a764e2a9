// Parley's plugin for the Cline CLI. It only carries events to the hooks and their text back.
import { call, newTurn, toolUse } from "./call.js"

const PATIENCE = 2500 // Cline gives a plugin's hook three seconds. Later text waits for the next request.
const FILE_TOOLS = ["read_files", "editor", "apply_patch", "run_commands"]

let identity = {}
let started = false
let context = [] // Added to every request, so that it outlives a compaction.
let history = [] // The messages of the last request.
let turn = newTurn()
let reminded = false
let endsWithTool = false
const overdue = new Set() // Calls that outlasted their hook. The next request waits for them a little longer.

const ask = (event, fields, messages) => call(event, { ...identity, ...fields }, messages)
const isSubagent = (snapshot) => Boolean(snapshot.parentAgentId)
const remember = (text) => text && context.push(text)
const appended = (text) => (text ? { appendContext: text } : undefined)

function lastPrompt({ messages }) {
  const last = messages?.at(-1)
  const texts = last?.role === "user" ? last.content.filter(({ type }) => type === "text") : []
  return texts.map(({ text }) => text.replace(/<\/?user_input\b[^>]*>/g, "")).join("\n")
}

function inTime(work) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      overdue.add(done)
      resolve("")
    }, PATIENCE)
    const done = work.then((text) => {
      clearTimeout(timer)
      return overdue.delete(done) ? remember(text) : resolve(text)
    })
  })
}

async function endTurn(status) {
  const text = await inTime(ask("stop", { status, stop_hook_active: reminded }, turn))
  reminded = Boolean(text)
  return text
}

// A message in the form of Cline's own transcript.
function stored({ id, role, content }) {
  const block = (part) =>
    ({
      "tool-call": { type: "tool_use", id: part.toolCallId, name: part.toolName, input: part.input },
      "tool-result": { type: "tool_result", tool_use_id: part.toolCallId, content: part.output, is_error: part.isError },
    })[part.type] ?? { type: part.type, text: part.text }
  return { id, role: role === "tool" ? "user" : role, content: content.map(block) }
}

async function restore(lost) {
  await ask("pre-compact", { trigger: "auto", messages: lost.slice(-500).map(stored) })
  context = []
  return ask("session-start", { source: "compact" })
}

export default {
  name: "parley",
  manifest: { capabilities: ["hooks"] },
  setup(_, { session, cwd, workspaceInfo }) {
    identity = { session_id: session?.sessionId, cwd: cwd ?? workspaceInfo?.rootPath }
  },
  hooks: {
    async beforeRun({ snapshot }) {
      if (isSubagent(snapshot)) return
      const source = snapshot.messages?.some(({ role }) => role === "assistant") ? "resume" : "startup"
      const start = started ? Promise.resolve() : ask("session-start", { source }).then(remember)
      started = true
      turn = newTurn()
      // The start hook clears what this session was told, so it goes first.
      return appended(await inTime(start.then(() => ask("prompt", { prompt: lastPrompt(snapshot) }))))
    },

    // No hook runs before a compaction, but the request after one lacks the oldest answer.
    async beforeModel({ snapshot, request: { messages, tools } }) {
      if (isSubagent(snapshot)) return
      endsWithTool = Boolean(tools?.some(({ name }) => name === "submit_and_exit"))
      const before = history
      history = messages
      const oldest = before.find(({ role }) => role === "assistant")
      if (oldest && !messages.some(({ id }) => id === oldest.id)) {
        remember(await inTime(restore([...before, ...messages.slice(-2)])))
      } else if (overdue.size) {
        await inTime(Promise.all(overdue).then(() => ""))
      }
      if (!context.length || messages[0]?.role !== "user") return
      const content = [...messages[0].content, { type: "text", text: context.join("\n\n") }]
      return { messages: [{ ...messages[0], content }, ...messages.slice(1)] }
    },

    // A headless run ends with this tool, and holding it back is the one way to be heard.
    async beforeTool({ snapshot, toolCall: { toolName, input } }) {
      turn.push(toolUse(toolName, input))
      if (toolName !== "submit_and_exit" || isSubagent(snapshot) || reminded) return
      const reason = await endTurn("completed")
      return reason ? { skip: true, reason } : undefined
    },

    // Without that tool a run may be a one-shot, whose end cannot speak. An edit is then checked at once.
    async afterTool({ snapshot, toolCall: { toolName, input } }) {
      if (!FILE_TOOLS.includes(toolName)) return
      const agent_id = isSubagent(snapshot) ? snapshot.agentId : undefined
      const checksNow = !endsWithTool && !agent_id && toolName !== "read_files"
      const fields = { checked_at: checksNow ? undefined : "stop", agent_id, tool_name: toolName, tool_input: input }
      return appended(await inTime(ask("after-tool", fields, checksNow ? turn : undefined)))
    },

    async afterRun({ snapshot, result }) {
      if (isSubagent(snapshot)) return
      const prompt = await endTurn(result.status)
      if (prompt) globalThis.__clinePluginHost?.emitEvent?.("steer_message", { sessionId: identity.session_id, prompt })
    },
  },
}
