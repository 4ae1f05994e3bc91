// The real gh, talking over a Unix socket to as much of GitHub as ralph needs.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ROOT, type TestProject } from "../../support/project.ts";

type Json = Record<string, unknown>;

const OWNER = { id: "O", login: "team" };
const REPOSITORY = {
  id: "R",
  name: "app",
  owner: OWNER,
  viewerPermission: "WRITE",
  defaultBranchRef: { name: "main" },
};
const OPEN = {
  id: "P",
  number: 7,
  url: "https://github.com/team/app/pull/7",
  state: "OPEN",
  mergeStateStatus: "CLEAN",
  baseRefName: "main",
};

export interface GitHub {
  pull?: Json;
  threads: Json[];
  checks: Json[];
  /** Answers by path, from the repository's own. */
  rest: Record<string, unknown>;
  merge(): void;
}

export const thread = (
  path: string,
  login: string,
  body: string,
  isResolved = false,
) => ({
  isResolved,
  path,
  line: 1,
  comments: {
    nodes: [{ author: { login }, body, diffHunk: "@@ -0,0 +1 @@\n+old" }],
  },
});

export const openPull = (values: Json) => ({
  ...OPEN,
  isCrossRepository: false,
  headRepositoryOwner: OWNER,
  ...values,
});

function answer(
  hub: GitHub,
  query: string,
  { input = {}, after }: { input?: Json; after?: string },
) {
  if (query.includes("createPullRequest")) {
    hub.pull = openPull({ ...input, isDraft: input.draft });
    return {
      createPullRequest: { pullRequest: { id: OPEN.id, url: OPEN.url } },
    };
  }
  if (query.includes("markPullRequestReadyForReview")) {
    hub.pull!.isDraft = false;
  }
  if (query.includes("mergePullRequest")) hub.merge();
  if (!query.includes("repository(")) return {};
  // One thread a page, so that two need paging.
  const at = Number(after ?? 0);
  const pageInfo = {
    hasNextPage: at + 1 < hub.threads.length,
    endCursor: `${at + 1}`,
  };
  const pullRequest = {
    ...hub.pull,
    reviewThreads: { pageInfo, nodes: hub.threads.slice(at, at + 1) },
    statusCheckRollup: {
      nodes: [{
        commit: { statusCheckRollup: { contexts: { nodes: hub.checks } } },
      }],
    },
  };
  return {
    repository: {
      ...REPOSITORY,
      pullRequest,
      pullRequests: { nodes: hub.pull ? [hub.pull] : [] },
    },
  };
}

/** Makes the project's remote, which git reaches through a script in place of ssh. */
export async function standInForGitHub(project: TestProject) {
  const remote = project.remote();
  const merge = () => {
    project.git(
      "-C",
      remote,
      "update-ref",
      "refs/heads/main",
      `${hub.pull!.headRefName}`,
    );
    hub.pull!.state = "MERGED";
  };
  const hub: GitHub = { threads: [], checks: [], rest: {}, merge };
  const server = createServer(async (request, response) => {
    const { query, variables = {}, ...changes } = JSON.parse(
      await text(request) || "{}",
    );
    if (request.method === "PATCH") {
      hub.rest["pulls/7"] = Object.assign(hub.pull!, changes);
    }
    const body = query
      ? { data: answer(hub, query, variables) }
      : hub.rest[request.url!.replace("/repos/team/app/", "")];
    const isText = typeof body === "string";
    response.writeHead(body ? 200 : 404, {
      "content-type": isText ? "text/plain" : "application/json",
    });
    response.end(
      isText ? body : JSON.stringify(body ?? { message: "Not Found" }),
    );
  });
  const socket = join(project.root, "github.sock");
  await once(server.listen(socket), "listening");
  project.defer(() => new Promise((closed) => server.close(closed).closeAllConnections()));

  project.program(
    "no-ssh",
    `#!/bin/sh\nverb=\${2%% *}\nexec git "\${verb#git-}" '${remote}'\n`,
  );
  project.git("remote", "set-url", "origin", "git@github.com:team/app.git");
  fs.symlinkSync(join(ROOT, ".cache/conda-gh/bin/gh"), join(project.bin, "gh"));
  project.write({
    [join(project.home, ".config/gh/config.yml")]: `version: 1\nhttp_unix_socket: ${socket}\n`,
  });
  Object.assign(project.env, {
    GH_TOKEN: "dummy-token-1234",
    DO_NOT_TRACK: "1",
    GIT_SSH_COMMAND: "no-ssh",
    GIT_SSH_VARIANT: "simple",
  });
  return hub;
}
