// Plays flow.yaml against an MCP server that oidc-provider guards, and judges
// the run by what the provider and the server received.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { promisify } from "node:util";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider, { errors } from "oidc-provider";

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

const [authServer, issuer] = await listen();
const [mcpServer, origin] = await listen();
const resource = `${origin}/mcp`;
const password = "correct horse & battery";

const provider = new Provider(issuer, {
  rotateRefreshToken: true,
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      enabled: true,
      useGrantedResource: () => false, // so a refresh must name the resource too
      getResourceServerInfo(_ctx, asked) {
        if (asked !== resource) throw new errors.InvalidTarget();
        return { scope: "shop", audience: resource, accessTokenTTL: 3600, accessTokenFormat: "opaque" };
      },
    },
  },
});

const pages = [];
const grants = [];
provider.use(async (ctx, next) => {
  await next();
  if (ctx.method !== "POST") return;
  if (ctx.path.startsWith("/interaction/")) pages.push({ ...ctx.oidc.body });
  if (ctx.path === "/token") grants.push({ asked: ctx.oidc.body, status: ctx.status, issued: ctx.body });
});
authServer.on("request", provider.callback());

const called = [];
mcpServer.on("request", async (req, res) => {
  const metadataPath = "/.well-known/oauth-protected-resource/mcp";
  if (req.url === metadataPath) {
    res.setHeader("Content-Type", "application/json");
    return res.end(JSON.stringify({ resource, authorization_servers: [issuer], scopes_supported: ["shop"] }));
  }
  const bearer = req.headers.authorization?.replace("Bearer ", "");
  const token = bearer && (await provider.AccessToken.find(bearer));
  if (token?.aud !== resource) {
    return res.writeHead(401, { "WWW-Authenticate": `Bearer resource_metadata="${origin}${metadataPath}"` }).end();
  }
  if (req.method !== "POST") return res.writeHead(405).end();
  const mcp = new McpServer({ name: "guarded", version: "1.0.0" });
  mcp.registerTool("whoami", { annotations: { readOnlyHint: true } }, () => {
    called.push(bearer);
    return { content: [{ type: "text", text: `You are ${token.accountId}.` }], structuredContent: { person: token.accountId } };
  });
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await mcp.connect(transport);
  await transport.handleRequest(req, res);
});

const { stdout, stderr } = await promisify(execFile)(process.env.STREAMSIM, ["run", "-v", "--wire", "wire.jsonl", "flow.yaml"], {
  env: { ...process.env, GUARDED_URL: resource, ANA_PASSWORD: password },
  timeout: 120_000,
});

assert.deepEqual(pages, [{ prompt: "login", login: "ana", password }, { prompt: "consent" }]);
assert.deepEqual(
  grants.map(({ asked, status }) => [asked.grant_type, asked.resource, status]),
  ["authorization_code", "refresh_token", "refresh_token"].map((type) => [type, resource, 200]),
);
assert.equal(grants[2].asked.refresh_token, grants[1].issued.refresh_token, "the rotated refresh token is used");
assert.deepEqual(called, grants.map(({ issued }) => issued.access_token), "each call carries the newest token");

const output = stdout + stderr + (await readFile("wire.jsonl", "utf8"));
const { code, code_verifier } = grants[0].asked;
for (const secret of [password, code, code_verifier, ...grants.flatMap(({ issued }) => [issued.access_token, issued.refresh_token])]) {
  assert.ok(!output.includes(secret), "a secret is in the output");
}

console.log("oidc-provider: login, consent and two refreshes");
process.exit(0);
