// A label on the canvas has room for "Sales", and the panel for "Sales, department of Acme".
export const briefly = (owner) => owner.split(", ")[0];
