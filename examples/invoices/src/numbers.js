export function invoiceNumber(serial) {
  return `INV-${serial}`;
}
