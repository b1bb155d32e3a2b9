export function size(bytes: number): string {
  // A limit written as 2MiB or as 500kB should read that way again.
  const [step, units] = bytes % 1024 === 0 ? [1024, ["B", "KiB", "MiB", "GiB"]] : [1000, ["B", "kB", "MB", "GB"]];
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => bytes >= step ** index),
  );
  return `${Number((bytes / step ** power).toFixed(1))} ${units[power] ?? ""}`;
}

/** Seconds as `m:ss` or `h:mm:ss`. */
export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (part: number) => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** Without the error that adding binary fractions leaves in the last digits. */
export function decimal(amount: number): string {
  return amount.toLocaleString("en", { maximumSignificantDigits: 15 });
}

export function grouped(amount: number): string {
  return amount.toLocaleString("en");
}
