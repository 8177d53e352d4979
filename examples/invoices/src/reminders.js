export function reminderSubject({ number, daysLate }) {
  if (daysLate === 0) return `Invoice ${number} is due today`;
  return `Invoice ${number} is overdue`;
}
