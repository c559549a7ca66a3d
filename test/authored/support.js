/** Each problem that a read is refused with, as `code file:line`. */
export function refusal(read) {
  try {
    read();
  } catch ({ problems }) {
    return problems.map(({ code, file, line }) => `${code} ${file}:${line}`);
  }
}
