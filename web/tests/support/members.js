/** Signing in, and working the pages of somebody who plays. */

import { OAuth2Server } from "oauth2-mock-server";

/** An OpenID provider that vouches for whoever the test says. */
export async function signInService() {
  const server = new OAuth2Server();
  await server.issuer.keys.generate("RS256");
  await server.start(0, "127.0.0.1");
  server.issuer.url = `http://127.0.0.1:${server.address().port}`;
  return {
    settings: `auth = { issuer = "${server.issuer.url}", client_id = "plyground" }`,
    async signIn(page, claims) {
      server.service.removeAllListeners("beforeTokenSigning");
      server.service.on("beforeTokenSigning", ({ payload }) => Object.assign(payload, claims));
      await page.getByRole("banner").getByRole("link", { name: "Sign in" }).click();
      await button(page, "Start the game").waitFor();
    },
    declineNext() {
      server.service.once("beforeAuthorizeRedirect", ({ url }) => {
        url.searchParams.delete("code");
        url.searchParams.set("error", "access_denied");
      });
    },
    stop: () => server.stop(),
  };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const resultOf = (page) => page.getByRole("status", { name: "Result" });

export async function startGame(page, opponent) {
  await page.getByRole("radio", { name: opponent }).check();
  await button(page, "Start the game").click();
  await page.getByText("Your move", { exact: true }).waitFor();
}

export async function enter(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}
