// Runs before Neo4j Browser, which reads its settings, style and saved queries from the page's storage.
{
  const given = JSON.parse(document.getElementById("graphpheno").textContent);
  const change = (name, edit) => {
    const key = `neo4j.${name}`;
    localStorage.setItem(key, JSON.stringify(edit(JSON.parse(localStorage.getItem(key)))));
  };
  const others = (items) => (items ?? []).filter((item) => !item.id?.startsWith("graphpheno"));

  change("grass", (style) => ({ ...given.style, ...style }));
  change("folders", (folders) => [{ id: "graphpheno", name: "graphpheno" }, ...others(folders)]);
  change("documents", (saved) => [
    ...given.queries.map((content, i) => ({ id: `graphpheno${i}`, folder: "graphpheno", content })),
    ...others(saved),
  ]);
  change("settings", (settings) => ({
    autoComplete: false, // or it draws every edge among the nodes of a result
    ...settings,
    initCmd: `:play ${location.origin}/guide.html`,
    allowCrashReports: false,
    allowUserStats: false,
  }));

  // It would leave the password, and past queries that name patients, on disk in the web browser's profile.
  const store = Storage.prototype.setItem;
  Storage.prototype.setItem = function (key, value) {
    if (!["neo4j.connections", "neo4j.history"].includes(key)) store.call(this, key, value);
  };
}
