// Shared by the extension and its views.

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/** A run has a name of its own only when its file holds several. */
export function runTitle({ path, name }: { path: string; name: string }): string {
  return name ? `${fileName(path)}, ${name}` : fileName(path);
}
