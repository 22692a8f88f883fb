import { address, isExported } from "../address";
import { to } from "../links";

export function Footer() {
  return (
    <footer class="colophon">
      <span>Plyground is free software, under the GPL.</span>
      <span>Board by Chessground, pieces by Colin M. L. Burnett.</span>
      <a href={to.page("methodology")}>How it works</a>
      {isExported ? <span>A static copy.</span> : <a href={address("api/openapi.json")}>API</a>}
    </footer>
  );
}
