import { asBranch, asMember, asNegation, asOperation, functionAround, LISTS, unwrap } from "../../syntax/forms.ts";
import { partsOf, type Tree } from "../../syntax/tree.ts";
import { offByOne } from "./boundaries.ts";
import { smallNumber, smallText } from "./constants.ts";
import { type EditProposer, replacing } from "./proposer.ts";
import { regexAnchors, regexFlags, regexQuantifiers } from "./regex.ts";
import { otherVariables, siblingNames } from "./siblings.ts";
import {
  extraPart,
  missingArgument,
  missingCall,
  missingClause,
  missingOperand,
  otherConstant,
  otherOrder,
  otherToken,
  otherValue,
} from "./space/expressions.ts";
import { extraStatement, missingStatement, otherJump } from "./space/statements.ts";
import { extraCall, extraItem, extraOperand, swappedPair } from "./surplus.ts";

type Swaps = Record<string, string[]>;

const HAS_OPERATOR =
  /^(binary_expression|update_expression|augmented_assignment.*|(binary|boolean|comparison)_operator)$/;

/** Swaps an operator. A language may add to the swaps of a `rule`, or override them. */
function operators(swaps: Swaps, rule = ""): EditProposer {
  return (node, language) => {
    if (node.named || !node.parent || !HAS_OPERATOR.test(node.parent.kind)) return [];
    const isText = partsOf(node.parent).some(({ kind }) => kind.endsWith("string"));
    if (isText && /^[+%]/.test(node.kind)) return [];
    return replacing(node, language.swaps[rule]?.[node.kind] ?? swaps[node.kind] ?? []);
  };
}

const OPPOSITE_TRUTH: Swaps = { true: ["false"], false: ["true"], True: ["False"], False: ["True"] };

const truthValue: EditProposer = (node) =>
  node.kind === "true" || node.kind === "false" ? replacing(node, OPPOSITE_TRUTH[node.text] ?? []) : [];

/** Drops a `not`, or adds one to a condition that has no operator to swap. */
const negation: EditProposer = (node, language) => {
  const negated = asNegation(node);
  if (negated) return replacing(node, [negated.text]);
  const written = asBranch(node)?.condition;
  const condition = written && unwrap(written);
  if (!condition || asOperation(condition) || asNegation(condition)) return [];
  return replacing(condition, [language.words.not + condition.text]);
};

/** Only between plain values: `??` may not be mixed with `||` or `&&`, and does nothing to a comparison's result. */
const nullish: EditProposer = (node, language) => {
  const edits = operators({ "||": ["??"], "??": ["||"] })(node, language);
  const around = edits.length > 0 && node.parent?.parent ? [node.parent.parent, ...partsOf(node.parent)] : [];
  return around.some((other) => asOperation(other) ?? asNegation(other)) ? [] : edits;
};

const ORDERINGS = ["<", "<=", ">", ">="];

const isNoNumber = (node: Tree): boolean =>
  /string|^(null|none|undefined|true|false)$/.test(node.kind) ||
  LISTS.has(node.kind) ||
  asMember(node)?.key.kind === "slice";

/** An ordering for an equality, and the other way round. What is no number has no order. */
const equality: EditProposer = (node, language) => {
  const sides = node.parent && !node.named ? partsOf(node.parent) : [];
  const isOrdered = /^[=!]==?$/.test(node.kind) && !sides.some(isNoNumber);
  const others = ORDERINGS.includes(node.kind) ? [language.words.equals] : isOrdered ? ORDERINGS : [];
  return operators({ [node.kind]: others })(node, language);
};

/** What runs as a file loads cannot be sifted, and each correction there costs a run. */
function inFunctions(propose: EditProposer): EditProposer {
  return (node, language) => (functionAround(node) ? propose(node, language) : []);
}

/** So few passing tests can miss a plain mistake by chance. Where more run a line, only a narrow rule is applied to it. */
export const MAX_UNAWARE_TESTS = 3;

/** These change what code does in edge cases only, so it is no surprise if no other test notices. */
export const NARROW_RULES: Record<string, EditProposer> = {
  boundary: operators({ "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"] }),
  nullish,
  "regex-anchor": regexAnchors,
  "regex-quantifier": regexQuantifiers,
  "regex-flag": regexFlags,
};

/** These change what code does for most inputs. */
export const SWEEPING_RULES: Record<string, EditProposer> = {
  comparison: operators(
    {
      "<": [">", ">="],
      "<=": [">=", ">"],
      ">": ["<", "<="],
      ">=": ["<=", "<"],
      "==": ["!="],
      "!=": ["=="],
      "===": ["!=="],
      "!==": ["==="],
    },
    "comparison",
  ),
  equality,
  arithmetic: operators(
    {
      "+": ["-", "*"],
      "-": ["+"],
      "*": ["/", "+"],
      "/": ["*"],
      "%": ["/"],
      "+=": ["-="],
      "-=": ["+="],
      "*=": ["+="],
      "++": ["--"],
      "--": ["++"],
    },
    "arithmetic",
  ),
  "and-or": operators({ "&&": ["||"], "||": ["&&"] }, "and-or"),
  negation,
  "truth-value": truthValue,
  "off-by-one": offByOne,
  "small-number": smallNumber,
  "sibling-name": siblingNames,
  "small-text": inFunctions(smallText),
  "other-variable": otherVariables,
  "swapped-pair": inFunctions(swappedPair),
  "extra-operand": inFunctions(extraOperand),
  "extra-call": inFunctions(extraCall),
  "extra-item": extraItem,
};

/** Every other way to change, reorder, cut down or wrap one node. They are sweeping too, and each is less likely. */
export const CHANGING_RULES: Record<string, EditProposer> = {
  "other-token": otherToken,
  "other-jump": otherJump,
  "other-constant": otherConstant,
  "other-order": otherOrder,
  "extra-part": extraPart,
  "extra-statement": extraStatement,
  "other-value": otherValue,
  "missing-call": missingCall,
  "missing-argument": missingArgument,
};

/** These add code that is built from what the function has. They are the most, and the least likely. */
export const ADDING_RULES: Record<string, EditProposer> = {
  "missing-operand": missingOperand,
  "missing-clause": missingClause,
  "missing-statement": missingStatement,
};
