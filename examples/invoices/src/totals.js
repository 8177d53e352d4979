const BULK_QUANTITY = 10;
const BULK_RATE = 0.9;

export function lineTotal({ cents, quantity }) {
  const rate = quantity >= BULK_QUANTITY ? BULK_RATE : 1;
  return Math.round(cents * quantity * rate);
}

export function invoiceTotal(lines) {
  return lines.reduce((sum, line) => sum + lineTotal(line), 0);
}
