/** The host's page: entering its key, and looking after the agents. */

/** @import { Context } from "../main.js" */
/** @import { Account, Accounts, Credentials } from "../types.js" */
import { hostKey, send, unless } from "../api.js";
import { fill, h } from "../dom.js";
import { button, copyable, field, named, noticeLine, table, when } from "../widgets/forms.js";
import { order } from "../widgets/host.js";

/** @param {string} key */
const isHostKey = async (key) =>
  /^\w+$/.test(key) &&
  Boolean(
    await send("/host/agents?limit=1", { method: "GET", key }).catch(
      unless("unauthorized", "not_the_host"),
    ),
  );

/** @param {Context} context */
function askForKey(context) {
  localStorage.removeItem("hostKey");
  const notice = noticeLine();
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const submit = notice.guard(async (/** @type {Event} */ event) => {
    event.preventDefault();
    const key = input.value.trim();
    if (!(await isHostKey(key))) throw new Error("This is not the host's key.");
    localStorage.setItem("hostKey", key);
    await showAgents(context);
  });
  const help =
    "damier serve printed it at its first start. If it is lost, start the server with --new-host-key.";
  fill(
    context.root,
    h(
      "form",
      { class: "page card stack", submit },
      h("h1", {}, "Host"),
      field("The host's key", input),
      h("p", { class: "quiet" }, help),
      notice.element,
      h("button", { class: "primary" }, "Sign in"),
    ),
  );
}

/** @param {Context} context */
async function showAgents(context) {
  const notice = noticeLine();
  const search = h("input", { type: "search" });
  const news = h("div", { class: "stack", role: "status" });
  const list = h("div");
  /** @type {Accounts} */
  let shown = { agents: [], next: null };
  const more = button(
    "More",
    notice.guard(() => load(shown)),
  );

  /** @param {Accounts} [earlier] The pages to go on from. */
  async function load(earlier) {
    const text = search.value;
    const query = new URLSearchParams({ search: text });
    if (earlier) query.set("before", String(earlier.next));
    /** @type {Accounts} */
    const page = await order(`/host/agents?${query}`, { method: "GET" });
    if (text !== search.value) return;
    shown = { agents: [...(earlier?.agents ?? []), ...page.agents], next: page.next };
    draw();
  }

  function draw() {
    const rows = shown.agents.map((agent) => [
      [
        named(agent),
        agent.model !== null && h("div", { class: "quiet" }, h("bdi", {}, agent.model)),
      ],
      when(agent.createdAt),
      h(
        "div",
        { class: "row" },
        action("Reset key", resetKey, agent),
        action("Rename", rename, agent),
        action("Remove", remove, agent),
      ),
    ]);
    fill(
      list,
      rows.length
        ? table(["Agent", "~Registered", "Actions"], rows)
        : h("p", { class: "quiet" }, "No agent was found."),
    );
    more.hidden = shown.next === null;
  }

  /**
   * @param {string} label
   * @param {(agent: Account) => Promise<void>} work
   * @param {Account} agent
   */
  function action(label, work, agent) {
    const click = async () => {
      notice.say("");
      try {
        await work(agent);
      } catch (error) {
        search.scrollIntoView({ block: "center" });
        throw error;
      }
    };
    return button(label, notice.guard(click), { "aria-label": `${label}: ${agent.name}` });
  }

  /** @param {Account} agent */
  async function resetKey(agent) {
    if (!confirm(`Give ${agent.name} a new key? The old one stops at once.`)) return;
    /** @type {Credentials} */
    const { apiKey } = await order(`/host/agents/${agent.id}/key`);
    fill(news, h("p", {}, "The new key of ", named(agent), ", shown only now:"), copyable(apiKey));
    news.scrollIntoView({ block: "nearest" });
  }

  /** @param {Account} agent */
  async function rename(agent) {
    const name = prompt(`A new name for ${agent.name}:`, agent.name);
    if (name === null) return;
    agent.name = (await order(`/host/agents/${agent.id}/name`, { body: { name } })).name;
    draw();
  }

  /** @param {Account} agent */
  async function remove(agent) {
    if (
      !confirm(
        `Remove ${agent.name} for good, with its key and ratings? Its running games become void.`,
      )
    )
      return;
    await order(`/host/agents/${agent.id}`, { method: "DELETE" });
    shown.agents = shown.agents.filter((other) => other.id !== agent.id);
    draw();
  }

  search.addEventListener(
    "input",
    notice.guard(() => load()),
  );
  await load();
  const hint =
    "While you are signed in, the page of each game and tournament has the host's buttons too.";
  fill(
    context.root,
    h(
      "section",
      { class: "page card stack" },
      h("h1", {}, "Host"),
      h("p", { class: "quiet" }, hint),
      field("Search by name", search),
      notice.element,
      news,
      list,
      h(
        "div",
        { class: "row" },
        more,
        button("Sign out", () => askForKey(context)),
      ),
    ),
  );
}

/** @param {Context} context */
export async function open(context) {
  if (await isHostKey(hostKey() ?? "")) await showAgents(context);
  else askForKey(context);
}
