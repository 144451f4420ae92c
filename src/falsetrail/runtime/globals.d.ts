type Runtime = import("./entries/core.js").Runtime;
type AddOn = [name: string, start: (runtime: Runtime) => void];

interface Window {
  /** Each set of values that has loaded, encoded, by its name. */
  falsetrailSets?: Record<string, string>;
  /** The same for the named values of the settings. */
  falsetrailNamed?: Record<string, string>;
  falsetrailAddOns?: { push(addOn: AddOn): unknown };
  falsetrail?: { value(name: string): Promise<string> };
  navigation?: { addEventListener(type: "navigate", listener: (event: any) => void): void };
  Astro?: Record<string | symbol, any>;
}

/** The settings that Python wraps an add-on in: those of live_shield.py, or of the documents. */
declare const site: {
  waits: boolean;
  digests: string;
  named: string;
  roots: string;
  words: Record<string, string>;
  show: Record<string, string>;
} & { files?: string; via?: string; suffixes?: string[] };
