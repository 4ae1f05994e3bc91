// Imported by the tests of rules that parse.
import { loadParser } from "../../lib/system/grammars.ts";

await loadParser();
