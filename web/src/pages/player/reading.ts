import type { Reading } from "../../api/schema";
import { count, whole } from "../../format";

/** How many games a card is from, and of how many if the server read only the latest. */
export const readingText = ({ found, read }: Reading, kind: string) =>
  read < found
    ? `From the latest ${whole(read)} of ${whole(found)} games ${kind}`
    : `From ${count(found, "game")} ${kind}`;
