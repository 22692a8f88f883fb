import { Markdown } from "../markdown/Markdown";
import { classes } from "../ui/classes";

interface Props {
  reasoning?: string;
  text?: string;
  isStreaming?: boolean;
}

/** What a model thought and wrote. */
export function Words({ reasoning, text, isStreaming }: Props) {
  if (!reasoning && !text) return null;
  return (
    <div class={classes("words", isStreaming && "streaming")}>
      {reasoning && <Markdown class="reasoning" text={reasoning} />}
      {text && <Markdown text={text} />}
    </div>
  );
}
