// Which decisions govern a file or folder. build-site has matched the globs, so only prefixes are compared here.

const isWithin = (path, folder) => !folder || path === folder || path.startsWith(`${folder}/`);
const tidyPath = (typed) => typed.trim().split(/[\\/]/).filter((name) => name && name !== ".").join("/");

// For the id of each such decision: whether it governs all of the path, and how near to the path its scope starts.
function governing(path) {
  const found = new Map();
  for (const area of DATA.areas) {
    if (area.excepts.some((left) => isWithin(path, left))) continue;
    const start = area.covers.find((top) => isWithin(path, top));
    const isBelow = (other) => isWithin(other, path);
    if (!start && !area.covers.some(isBelow) && !area.reaches.some(isBelow)) continue;
    const extent = { isWhole: Boolean(start) && !area.excepts.some(isBelow), nearness: start?.length ?? 0 };
    for (const id of area.decisions) found.set(id, extent);
  }
  return found;
}

// What a folder holds that some scope singles out, folders first, each with the ids of the decisions that govern it.
function contents(folder) {
  const prefix = folder ? `${folder}/` : "";
  const children = new Map();
  const inherited = [];
  for (const area of DATA.areas) {
    if (area.excepts.some((left) => isWithin(folder, left))) continue;
    if (area.covers.some((top) => isWithin(folder, top))) inherited.push(area);
    for (const kind of ["covers", "reaches", "excepts"]) {
      for (const path of area[kind].filter((each) => each && each.startsWith(prefix))) {
        const [name, ...deeper] = path.slice(prefix.length).split("/");
        if (!children.has(name)) children.set(name, { name, path: prefix + name, areas: new Set() });
        const child = children.get(name);
        child.isFolder ||= deeper.length > 0 || !name.includes(".");
        if (kind !== "excepts") child.areas.add(area);
      }
    }
  }
  for (const child of children.values()) {
    const areas = new Set([...child.areas, ...inherited.filter((area) => !area.excepts.includes(child.path))]);
    child.ids = [...areas].flatMap((area) => area.decisions);
  }
  return [...children.values()].sort((one, other) => other.isFolder - one.isFolder || (one.name < other.name ? -1 : 1));
}
