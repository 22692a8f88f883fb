import { defineConfig } from "vite";

export default defineConfig({
  // An exported copy may live under any path.
  base: "./",
  build: { modulePreload: false, cssCodeSplit: false },
});
