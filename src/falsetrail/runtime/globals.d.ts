type AddOn = [name: string, start: (runtime: import("./add_on.js").Runtime) => void];

interface Window {
  /** Each set of values that has loaded, encoded, by its name. */
  falsetrailSets?: Record<string, string>;
  /** The same for the named values of the settings. */
  falsetrailNamed?: Record<string, string>;
  falsetrailAddOns?: { push(addOn: AddOn): unknown };
  falsetrail?: { value(name: string): Promise<string> };
  navigation?: {
    addEventListener(
      type: "navigate",
      listener: (event: Event & { destination: { url: string } }) => void,
    ): void;
  };
  Astro?: Record<string | symbol, any>;
}

/** What adding.py wraps the live shield's bundle in. */
declare const site: {
  emails: string;
  phones: string;
  phrases: string;
  shift: number;
  reach: number;
  named: string;
  roots: string;
  islands: boolean;
  waits: boolean;
  words: Record<string, string>;
  show: Record<string, string>;
};

/** What table.py wraps the bundle for documents in: a static site's `files`, or a server's way. */
declare const guarded: { waits: boolean; files?: string; via?: string; suffixes?: string };
