// Parley's plugin for OpenCode and Kilo Code. It only carries events to the hooks and their text back.
import { call, newTurn, toolUse } from "./call.js"

// A one-shot `run` exits before a message sent at the end of the turn, so there the check follows each tool call.
const ONE_SHOT = process.argv.slice(2).includes("run")
const FILE_TOOLS = ["read", "edit", "multiedit", "write", "patch", "apply_patch", "bash"]
const READING_TOOLS = ["read", "grep", "glob", "list"]

export const Parley = async ({ client, directory }) => {
  const sessions = new Map()
  const parents = new Map()
  const created = new Set()
  const ask = (event, id, fields, turn) => call(event, { session_id: id, cwd: directory, ...fields }, turn)
  const start = (id, source) => [ask("session-start", id, { source })]

  async function endTurn(id) {
    const session = sessions.get(id)
    if (!session?.turn) return // A session may go idle twice, and a subagent's has no turn.
    const { turn, status, reminder, agent, model } = session
    session.turn = undefined
    const text = await ask("stop", id, { status, stop_hook_active: Boolean(reminder) }, turn)
    if (!text) return
    if (session.turn) return session.context.push(text) // The user has already gone on.
    session.reminder = text
    await client.session.prompt({ path: { id }, body: { agent, model, parts: [{ type: "text", text }] } })
  }

  return {
    "chat.message": async ({ sessionID: id }, { message, parts }) => {
      if (parents.has(id)) return
      if (!sessions.has(id)) sessions.set(id, { context: start(id, created.has(id) ? "startup" : "resume") })
      const session = sessions.get(id)
      if (parts[0]?.text !== session.reminder) session.reminder = undefined
      Object.assign(session, { turn: newTurn(), status: "completed", agent: message.agent, model: message.model })
      await Promise.all(session.context) // The start hook clears what this session was told, so it goes first.
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await ask("prompt", id, { prompt: typed.map((part) => part.text).join("\n") })
      if (!text) return
      const partID = `${parts.at(-1)?.id ?? `prt_${message.id}`}p` // Parts are stored in the order of their ids.
      parts.push({ id: partID, sessionID: id, messageID: message.id, type: "text", text, synthetic: true })
    },

    // This runs for every request, so the hooks' answers are kept.
    "experimental.chat.system.transform": async ({ sessionID: id }, { system }) => {
      const session = sessions.get(id)
      if (session) system.push(...(await Promise.all(session.context)).filter(Boolean))
    },

    "tool.execute.after": async ({ sessionID: id, tool, args }, result) => {
      const turn = sessions.get(parents.get(id) ?? id)?.turn
      turn?.push(toolUse(tool, args))
      const checksNow = ONE_SHOT && turn && !parents.has(id) && !READING_TOOLS.includes(tool)
      if (!(checksNow || FILE_TOOLS.includes(tool)) || typeof result?.output !== "string") return
      const fields = { tool_name: tool, tool_input: args, agent_id: parents.has(id) ? id : undefined }
      const text = checksNow
        ? await ask("after-tool", id, fields, turn)
        : await ask("after-tool", parents.get(id) ?? id, { checked_at: "stop", ...fields })
      if (text) result.output += `\n\n${text}`
    },

    "experimental.session.compacting": async ({ sessionID: id }) => {
      if (parents.has(id)) return
      const messages = (await client.session.messages({ path: { id } }).catch(() => ({}))).data ?? []
      const request = messages.flatMap((each) => each.parts).findLast((part) => part.type === "compaction")
      const trigger = request?.auto === false ? "manual" : "auto"
      await ask("pre-compact", id, { trigger, messages: messages.slice(-500) })
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID)
      } else if (type === "session.created") {
        created.add(properties.info.id)
      } else if (type === "session.error" && sessions.has(id) && properties.error?.name !== "ContextOverflowError") {
        sessions.get(id).status = "aborted"
      } else if (type === "session.compacted" && !parents.has(id)) {
        sessions.set(id, Object.assign(sessions.get(id) ?? {}, { context: start(id, "compact") }))
      } else if (type === "session.deleted") {
        sessions.delete(properties.info.id)
      } else if (type === "session.idle") {
        await endTurn(id).catch(() => {})
      }
    },
  }
}
