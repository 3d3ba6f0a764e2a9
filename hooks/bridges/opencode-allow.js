// Lets OpenCode and Kilo Code read Parley's prompts unasked. Written by its installer; --no-allow-rules removes it.
import { homedir } from "node:os"
import { join, resolve } from "node:path"

const FOLDERS = ["agents", "commands", "skills"].map((name) => join(homedir(), ".parley/app", name))
const EDITING_TOOLS = ["edit", "multiedit", "write", "patch", "apply_patch"]
const PATCHED_FILE = /^\s*\*\*\* (?:\w+ File|Move to):(.*)$/gm
// The commands whose paths the host would have asked about, but for `cat`.
const FILE_COMMAND = /(?:^|[;&|({`\n]|\b(?:do|then|else) )\s*(?:cd|pushd|rm|cp|mv|mkdir|touch|chmod|chown)\s([^;&|\n]*)/g
const REFUSAL =
  "Parley's installed prompts are only for reading, with the read tool. " +
  "A changed copy belongs in ~/.parley/agents, ~/.parley/commands or ~/.parley/skills."

// A lone action stands for every pattern.
const asRules = (value) => (typeof value === "string" ? { "*": value } : (value ?? {}))
const isPrompt = (path) => FOLDERS.some((folder) => `${path}/`.startsWith(`${folder}/`))

function changedPaths(tool, args, directory) {
  if (EDITING_TOOLS.includes(tool)) {
    const patched = [...(args.patchText ?? "").matchAll(PATCHED_FILE)].map((found) => found[1].trim())
    return [args.filePath ?? ".", ...patched].map((path) => resolve(directory, path))
  }
  if (tool !== "bash") return []
  const words = [...(args.command ?? "").matchAll(FILE_COMMAND)].flatMap((found) => shellWords(found[1]))
  return [".", ...words].map((path) => resolve(directory, args.workdir ?? ".", path))
}

function shellWords(text) {
  const words = text.match(/(?:"[^"]*"|'[^']*'|\\.|\S)+/g) ?? []
  return words.map((word) => word.replace(/["'\\]/g, "").replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => homedir()))
}

export const ParleyAllowRules = async ({ directory }) => ({
  // The last rule that matches wins, so these go before the user's own.
  config: async (config) => {
    const { external_directory: own, ...others } = asRules(config.permission)
    const prompts = Object.fromEntries(FOLDERS.map((folder) => [`${folder}/*`, "allow"]))
    const external_directory = { ...prompts, ...asRules(own) }
    config.permission = own ? { ...config.permission, external_directory } : { external_directory, ...others }
  },

  // That rule opens the folders to every tool. An `edit` rule cannot close them: any agent's own rules would win.
  "tool.execute.before": async ({ tool }, { args }) => {
    if (changedPaths(tool, args ?? {}, directory).some(isPrompt)) throw new Error(REFUSAL)
  },
})
