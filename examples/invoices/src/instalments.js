export function instalments(cents, count) {
  const share = Math.floor(cents / count);
  const rest = cents - share * count;
  return Array.from({ length: count }, (_, index) => (index < rest ? share + 1 : share));
}
