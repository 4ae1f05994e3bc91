import assert from "node:assert/strict";
import { sandboxExec } from "../../lib/system/sandbox/mechanisms.ts";

Deno.test("macOS's profile lets ps run, and has a deeper rule after the one that it overrides", () => {
  const profile = sandboxExec.confine({ writable: ['/a "b"/.git/x', '/a "b"'], readOnly: ['/a "b"/.git'] })!.argv[2];
  assert.match(profile, /\(allow process-exec \(with no-sandbox\) \(literal "\/bin\/ps"\)/);
  assert.ok(profile.endsWith(
    String.raw`(allow file-write* (subpath "/a \"b\""))(deny file-write* (subpath "/a \"b\"/.git"))` +
      String.raw`(allow file-write* (subpath "/a \"b\"/.git/x"))`,
  ));
});
