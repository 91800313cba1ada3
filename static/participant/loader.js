// The server puts the text of every module into the page, since each file of its own would cost a
// slow link a round trip. This script runs them, as the ES modules that they are.

{
  const IMPORT = /^((?:import|export)\b[^";]*\bfrom |import )"(\.[^"]+)"/gm;
  const sources = {};
  const urls = {};

  const read = (id) => Object.assign(sources, JSON.parse(document.getElementById(id).textContent));
  const resolve = (relative, from) => new URL(relative, `file:///${from}`).pathname.slice(1);

  // A module's address exists only once its imports have theirs, so they must form no cycle.
  const urlOf = (path) => {
    if (!(path in urls)) {
      const code = sources[path]
        .replace(IMPORT, (_, lead, relative) => `${lead}"${urlOf(resolve(relative, path))}"`)
        .replace(/\bimport\(/g, `importLater("${path}", `);
      const blob = new Blob([`${code}\n//# sourceURL=${path}`], { type: "text/javascript" });
      urls[path] = URL.createObjectURL(blob);
    }
    return urls[path];
  };

  // What consent can do without comes at the page's end, and arrives while it is being read.
  const arrived = new Promise((done) => addEventListener("DOMContentLoaded", done)).then(() =>
    read("later-modules"),
  );
  window.importLater = (from, relative) =>
    arrived.then(() => import(urlOf(resolve(relative, from))));

  read("first-modules");
  import(urlOf("main.js"));
}
