import type { LocatorSighting, PageElement } from "./locator-notes.ts";

/** As much of the DOM as is used here. The project is compiled without the DOM's types. */
interface DomNode {
  nodeType: number;
  textContent: string | null;
  childNodes: Iterable<DomNode>;
  previousSibling: DomNode | null;
  nextSibling: DomNode | null;
}

interface DomElement extends DomNode {
  localName: string;
  parentElement: DomElement | null;
  children: Iterable<DomElement>;
  classList: Iterable<string>;
  shadowRoot: { children: Iterable<DomElement> } | null;
  labels?: Iterable<DomElement> | null;
  ownerDocument: { body: DomElement | null; getElementById(id: string): DomElement | null };
  getAttribute(name: string): string | null;
  getClientRects(): { length: number };
  matches(selector: string): boolean;
  closest(selector: string): DomElement | null;
  querySelector(selector: string): DomElement | null;
}

export interface ReadingRequest {
  /** `around` describes the elements given and their neighbours; `within`, all that they hold. */
  read: "around" | "within";
  testIdAttribute: string;
}

export interface PageReading extends Omit<LocatorSighting, "selector"> {
  isCut: boolean;
}

/** Runs in the page, so it may use nothing outside itself. It changes nothing there. Null if it was given nothing. */
export function readPage(given: DomElement[], { read, testIdAttribute }: ReadingRequest): PageReading | null {
  const MAX_MATCHED = 20;
  const MAX_BESIDE = 24;
  const MAX_ELSEWHERE = 300;
  const MAX_WITHIN = 3000;
  const MAX_WALKED = 20_000;
  const MAX_TEXT = 100;
  const CONTROL_ROLES = "button link checkbox radio switch tab menuitem option textbox searchbox combobox slider";
  const CONTROL = [
    "a[href],button,input,select,textarea,summary",
    ...CONTROL_ROLES.split(" ").map((role) => `[role=${role}]`),
  ].join();
  const HEADING = "h1,h2,h3,h4,h5,h6,legend,caption,[role=heading]";
  const SECTION = "section,form,dialog,fieldset,nav,aside,header,footer,main,table,[role=dialog],[role=region]";
  const ROW = "tr,li,article,[role=row],[role=listitem]";
  const UNREAD = "script,style,template,noscript,svg *,option";
  const NAMED_BY_CONTENT = /^(button|link|heading|tab|menuitem|option|cell|columnheader|checkbox|radio|switch)$/;
  const TAG_ROLES: Record<string, string> = {
    button: "button",
    textarea: "textbox",
    select: "combobox",
    img: "img",
    nav: "navigation",
    main: "main",
    dialog: "dialog",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    ul: "list",
    ol: "list",
    li: "listitem",
    output: "status",
    progress: "progressbar",
    article: "article",
    fieldset: "group",
  };
  const INPUT_ROLES: Record<string, string> = {
    submit: "button",
    button: "button",
    reset: "button",
    image: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
    text: "textbox",
    email: "textbox",
    tel: "textbox",
    url: "textbox",
  };
  const ATTRIBUTES = "id name type href src placeholder title alt autocomplete formaction data-action".split(" ");

  const tidy = (text: string | null): string => (text ?? "").replace(/\s+/g, " ").trim().slice(0, MAX_TEXT);

  function textOf(root: DomNode, leftOut = "textarea,select"): string {
    let text = "";
    let visits = 0;
    const visit = (node: DomNode): void => {
      if (text.length > MAX_TEXT || ++visits > 200) return;
      if (node.nodeType === 3) text += (node.textContent ?? "").slice(0, 1000).replace(/\s+/g, " ");
      if (node.nodeType !== 1) return;
      const element = node as DomElement;
      if (element.matches(`${UNREAD},${leftOut},[aria-hidden=true],[hidden],[contenteditable]`)) return;
      const gap = element.matches("span,b,i,em,strong,small,a,mark,sup,sub") ? "" : " ";
      text += gap + (element === root ? "" : (element.getAttribute("alt") ?? element.getAttribute("aria-label") ?? ""));
      for (const child of element.childNodes) visit(child);
      text += gap;
    };
    visit(root);
    return tidy(text);
  }

  const hasOwnText = (element: DomElement): boolean =>
    [...element.childNodes].some((node) => node.nodeType === 3 && node.textContent?.trim());

  function roleOf(element: DomElement): string {
    const tag = element.localName;
    const stated = element.getAttribute("role")?.split(" ")[0];
    if (stated) return stated;
    if (tag === "input") return INPUT_ROLES[element.getAttribute("type")?.toLowerCase() ?? "text"] ?? "";
    if (element.matches("a[href]")) return "link";
    if (element.matches("select[multiple]")) return "listbox";
    if (element.matches("form,section") && labelOf(element)) return tag === "form" ? "form" : "region";
    return /^h[1-6]$/.test(tag) ? "heading" : (TAG_ROLES[tag] ?? "");
  }

  function labelOf(element: DomElement): string {
    const ids = element.getAttribute("aria-labelledby")?.split(" ") ?? [];
    const joined = (labels: DomElement[]): string => tidy(labels.map((label) => textOf(label)).join(" "));
    const referred = joined(ids.flatMap((id) => element.ownerDocument.getElementById(id) ?? []));
    return referred || tidy(element.getAttribute("aria-label")) || joined([...(element.labels ?? [])]);
  }

  function nameOf(element: DomElement, role = roleOf(element)): Pick<PageElement, "name" | "namedBy"> {
    const label = labelOf(element);
    if (label) return { name: label, namedBy: "label" };
    const content = NAMED_BY_CONTENT.test(role) || hasOwnText(element) ? textOf(element) : "";
    if (content) return { name: content, namedBy: "content" };
    const sources = [...(role === "button" ? ["value"] : []), "alt", "title", "placeholder"];
    const stated = tidy(sources.map((name) => element.getAttribute(name)).find(Boolean) ?? "");
    return stated ? { name: stated, namedBy: "attribute" } : { name: textOf(element), namedBy: "parts" };
  }

  const sections = new Map<DomElement, string>();
  function sectionOf(element: DomElement): string {
    const section = element.parentElement?.closest(SECTION);
    if (!section) return "";
    if (!sections.has(section)) {
      const heading = section.querySelector(HEADING);
      const title = heading?.parentElement?.closest(SECTION) === section ? textOf(heading) : "";
      sections.set(section, labelOf(section) || title || section.getAttribute("id") || section.localName);
    }
    return sections.get(section) ?? "";
  }

  /** A card has no tag of its own, so it is known by its class. */
  function rowOf(element: DomElement): string {
    for (let box = element.parentElement, depth = 0; box && depth < 4; box = box.parentElement, depth++) {
      const isCard = /card|item|row|tile|product/.test(box.getAttribute("class") ?? "");
      const text = box.matches(ROW) || isCard ? textOf(box, CONTROL) || textOf(box, "button,textarea,select") : "";
      if (text && text !== nameOf(element).name) return text.slice(0, 60);
    }
    return "";
  }

  function textBeside(element: DomElement, side: "previousSibling" | "nextSibling"): string {
    for (let box: DomElement | null = element, depth = 0; box && depth < 3; box = box.parentElement, depth++) {
      for (let node = box[side], steps = 0; node && steps < 6; node = node[side], steps++) {
        const isOwnLabel = [...(element.labels ?? [])].some((label) => label === node);
        const text =
          isOwnLabel || (box !== element && box.localName === "label" && node.nodeType === 3) ? "" : textOf(node);
        if (text && text !== labelOf(element)) return text.slice(0, 40);
      }
    }
    return "";
  }

  function describe(element: DomElement): PageElement {
    const role = roleOf(element);
    const sources = [...ATTRIBUTES.map((name) => [name, name]), ["testid", testIdAttribute]];
    if (role === "radio" || role === "checkbox") sources.push(["value", "value"]);
    const attributes: Record<string, string> = {};
    for (const [key = "", name = ""] of sources) {
      const value = element.getAttribute(name);
      if (value) attributes[key] = value.slice(0, MAX_TEXT);
    }
    const path: string[] = [];
    for (let box = element.parentElement; box && path.length < 5; box = box.parentElement) path.push(box.localName);
    return {
      tag: element.localName,
      role,
      ...nameOf(element, role),
      attributes,
      path: path.join(" "),
      classes: [...element.classList].slice(0, 12),
      isDisabled: element.matches(":disabled,[aria-disabled=true]"),
      isVisible: element.getClientRects().length > 0 && !element.closest("[aria-hidden=true]"),
      section: sectionOf(element),
      row: rowOf(element),
      before: textBeside(element, "previousSibling"),
      after: textBeside(element, "nextSibling"),
    };
  }

  /** In the order of the document, through open shadow roots. */
  function inside(roots: DomElement[]): DomElement[] {
    const found = new Set<DomElement>();
    const visit = (parent: DomElement): void => {
      for (const child of [...(parent.shadowRoot?.children ?? []), ...parent.children]) {
        if (found.size >= MAX_WALKED || child.matches(`${UNREAD},head`)) continue;
        found.add(child);
        visit(child);
      }
    };
    for (const root of roots) visit(root);
    return [...found];
  }

  const isNotable = (element: DomElement): boolean =>
    element.matches(`${CONTROL},[id],[class],[role],[aria-label],[${testIdAttribute}]`) ||
    roleOf(element) !== "" ||
    hasOwnText(element);

  const first = given[0];
  if (!first?.ownerDocument.body) return null;
  if (read === "within") {
    const all = inside(given);
    const notable = all.filter(isNotable);
    const isCut = notable.length > MAX_WITHIN || all.length >= MAX_WALKED;
    return { matched: isCut ? [] : notable.map(describe), beside: [], elsewhere: [], isCut };
  }
  if (given.length > MAX_MATCHED) return { matched: [], beside: [], elsewhere: [], isCut: true };

  const isControl = first.matches(CONTROL);
  const all = inside([first.ownerDocument.body]);
  const place = all.indexOf(first);
  const others = all
    .map((element, index) => ({ element, distance: Math.abs(index - place) }))
    .sort((a, b) => a.distance - b.distance)
    .map(({ element }) => element);
  const kin: DomElement[] = [];
  for (const element of others) {
    if (kin.length >= MAX_BESIDE + MAX_ELSEWHERE) break;
    if (!given.includes(element) && element.matches(CONTROL) === isControl && isNotable(element)) kin.push(element);
  }
  const elsewhere = [...new Set(kin.slice(MAX_BESIDE).map((element) => nameOf(element).name))].filter(Boolean);
  return { matched: given.map(describe), beside: kin.slice(0, MAX_BESIDE).map(describe), elsewhere, isCut: false };
}
