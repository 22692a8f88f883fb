import { classes } from "../ui/classes";

interface Props {
  reasoning?: string;
  text?: string;
  isStreaming?: boolean;
}

/** What a model thought and wrote. It is only ever text: no markup in it is interpreted. */
export function Words({ reasoning, text, isStreaming }: Props) {
  if (!reasoning && !text) return null;
  return (
    <div class={classes("words", isStreaming && "streaming")}>
      {reasoning && <p class="reasoning">{reasoning}</p>}
      {text && <p>{text}</p>}
    </div>
  );
}
