// The real gh, talking over a Unix socket to a stand-in for GitHub's two APIs.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT, type TestProject } from "../../support/project.ts";
import { GitHub, type Pull, type Reply, SITE, VIEWER } from "./github_state.ts";

export { check, thread } from "./github_state.ts";

/** Far fewer than were asked for, so that a few items need paging. */
const PAGE = 2;
const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

const ok = (body: unknown): Reply => ({ status: 200, body });

function connection(nodes: unknown[], after = "0") {
  const end = Number(after) + Math.max(PAGE, nodes.length >> 1);
  return { nodes: nodes.slice(Number(after), end), pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` } };
}

function pullNode(hub: GitHub, pull: Pull, query: string, after?: string) {
  const contexts = { nodes: query.includes("statusCheckRollup") ? hub.checksOf(pull.headRefName) : [] };
  return {
    ...pull,
    id: `${pull.number}`,
    headRefOid: hub.git("rev-parse", pull.headRefName),
    headRepositoryOwner: { login: pull.owner },
    isCrossRepository: pull.owner !== "team",
    mergeStateStatus: "CLEAN",
    mergeable: /\bmergeable\b/.test(query) && !hub.mergedTree(pull) ? "CONFLICTING" : "MERGEABLE",
    reviewThreads: connection(pull.threads, after),
    statusCheckRollup: { nodes: [{ commit: { statusCheckRollup: { contexts } } }] },
  };
}

function issueNode(hub: GitHub, number: number, after?: string) {
  const { comments, edits } = hub.issue(number);
  const nodes = comments.map(({ id, login, body }) => ({
    url: `${SITE}/issues/${number}#issuecomment-${id}`,
    body,
    author: { __typename: login === "github-actions" ? "Bot" : "User", login },
    viewerDidAuthor: login === VIEWER,
  }));
  return { comments: connection(nodes, after), userContentEdits: connection(edits, after) };
}

/** Unlike GitHub, it opens a second pull request for a branch if it is asked to, so that a test can tell. */
function createPull(hub: GitHub, { title, body, draft, headRefName, baseRefName }: Record<string, string>) {
  const [branch, owner = "team"] = headRefName.split(":").reverse();
  const { number, url } = hub.addPull({
    title,
    body,
    isDraft: Boolean(draft),
    headRefName: branch,
    baseRefName,
    owner,
  });
  return { createPullRequest: { pullRequest: { id: `${number}`, url } } };
}

// deno-lint-ignore no-explicit-any
function graphQl(hub: GitHub, query: string, variables: any) {
  const { input, after, owner = "team" } = variables;
  const number = Number(variables.number ?? variables.pr_number ?? input?.pullRequestId);
  const pull = hub.pulls.find((one) => one.number === number);
  if (query.includes("createPullRequest")) return createPull(hub, input);
  if (query.includes("markPullRequestReadyForReview")) pull!.isDraft = false;
  if (query.includes("convertPullRequestToDraft")) pull!.isDraft = true;
  if (query.includes("mergePullRequest")) hub.merge(pull!, hub.git("rev-parse", pull!.headRefName));
  if (!query.includes("repository(")) return {};
  const ofBranch = hub.pulls.filter(({ headRefName }) => headRefName === variables.headRefName).reverse();
  return {
    repository: {
      id: "R",
      name: "app",
      owner: { id: "O", login: owner },
      viewerPermission: "WRITE",
      defaultBranchRef: { name: "main" },
      issue: query.includes(" issue(") ? issueNode(hub, number, after) : undefined,
      pullRequest: pull && pullNode(hub, pull, query, after),
      pullRequests: { nodes: ofBranch.map((one) => pullNode(hub, one, query)) },
    },
  };
}

/** As on GitHub, the link to the next page names the repository by its id. */
function paged(url: URL, items: unknown[], key?: string): Reply {
  const page = Number(url.searchParams.get("page") ?? 1);
  const some = items.slice((page - 1) * PAGE, page * PAGE);
  const next = new URL(url.href.replace("/repos/team/app/", "/repositories/1/"));
  next.searchParams.set("page", `${page + 1}`);
  const headers = page * PAGE < items.length ? { link: `<${next}>; rel="next"` } : undefined;
  return { ...ok(key ? { [key]: some } : some), headers };
}

function rest(hub: GitHub, method: string, url: URL, { body }: { body: string }): Reply {
  const routes: Record<string, (name: string) => Reply> = {
    "GET issues"() {
      const labelled = hub.issues.filter(({ labels }) => labels.includes(url.searchParams.get("labels")!));
      const listed = labelled.map(({ number, title }) => ({ number, title, html_url: `${SITE}/issues/${number}` }));
      return paged(url, url.searchParams.get("direction") === "asc" ? listed : listed.reverse());
    },
    "GET issues/(\\d+)": (number) => ok(hub.issue(Number(number))),
    "GET issues/(\\d+)/events": (number) => paged(url, hub.issue(Number(number)).events),
    "POST issues/(\\d+)/comments": (number) => ok(hub.comment(Number(number), VIEWER, body)),
    "PATCH issues/comments/(\\d+)": (id) =>
      ok(Object.assign(hub.issues.flatMap(({ comments }) => comments).find((one) => `${one.id}` === id)!, { body })),
    "PATCH pulls/(\\d+)": (number) => ok(Object.assign(hub.pulls.find((one) => `${one.number}` === number)!, { body })),
    "GET collaborators/(.+)/permission": (login) =>
      login in hub.permissions ? ok({ permission: hub.permissions[login] }) : NOT_FOUND,
    "GET commits/heads/(.+)/check-runs": (branch) =>
      paged(
        url,
        hub.checksOf(branch).map((one) => ({ ...one, conclusion: one.conclusion?.toLowerCase() })),
        "check_runs",
      ),
    "GET commits/heads/(.+)/status": () => ok({ statuses: [] }),
    "GET actions/jobs/2/logs": () => ok(hub.log),
  };
  const asked = `${method} ${url.pathname.replace(/^\/(repos\/team\/app|repositories\/1)\//, "")}`;
  for (const [route, answer] of Object.entries(routes)) {
    const found = new RegExp(`^${route}$`).exec(asked);
    if (found) return answer(found[1]);
  }
  return NOT_FOUND;
}

/** Makes the project's remote, which git reaches through a script in place of ssh. */
export async function standInForGitHub(project: TestProject) {
  const hub = new GitHub(project, project.remote());
  const server = createServer(async (incoming, response) => {
    const sent = JSON.parse(await text(incoming) || "{}");
    const request = { method: incoming.method!, what: sent.query ?? incoming.url!, at: Date.now() };
    hub.requests.push(request);
    const proceed = () =>
      sent.query
        ? ok({ data: graphQl(hub, sent.query, sent.variables ?? {}) })
        : rest(hub, request.method, new URL(incoming.url!, "https://api.github.com"), sent);
    const { status, body, headers } = await hub.intercept?.(request, proceed) ?? proceed();
    const isText = typeof body === "string";
    response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
    response.end(isText ? body : JSON.stringify(body));
  });
  const socket = join(project.root, "github.sock");
  await once(server.listen(socket), "listening");
  project.defer(() => new Promise((closed) => server.close(closed).closeAllConnections()));

  project.program("no-ssh", `#!/bin/sh\nverb=\${2%% *}\nexec git "\${verb#git-}" '${hub.remote}'\n`);
  project.git("remote", "set-url", "origin", "git@github.com:team/app.git");
  fs.symlinkSync(join(ROOT, ".cache/conda-gh/bin/gh"), join(project.bin, "gh"));
  project.write({ [join(project.home, ".config/gh/config.yml")]: `version: 1\nhttp_unix_socket: ${socket}\n` });
  Object.assign(project.env, {
    GH_TOKEN: "dummy-token-1234",
    DO_NOT_TRACK: "1",
    GIT_SSH_COMMAND: "no-ssh",
    GIT_SSH_VARIANT: "simple",
  });
  return hub;
}

/** A clone as a runner makes it: one commit deep, and with nothing of ralph's. */
export function freshRunner(project: TestProject) {
  const cwd = fs.mkdtempSync(join(project.root, "runner-"));
  project.git("clone", "-q", "--depth=1", "git@github.com:team/app.git", cwd);
  return { cwd };
}
