import { useEffect, useRef } from "preact/hooks";
import { useFileInput } from "../components/file-button";
import { formatDate } from "../format";
import { SidePanel } from "../panels/side-panel";
import { StoreContext, useStore } from "../state/context";
import type { Store } from "../state/store";
import { VIEW_TITLES } from "../state/view-names";
import { SignOffSheet } from "../views/sheet";
import { StartView } from "../views/start";
import { FailureBar, RecheckBar } from "./bars";
import { DropTargets, useDragging } from "./drop";
import { Header } from "./header";
import { Navigation } from "./navigation";
import { Opening, StaleDialog } from "./opening";
import { VIEWS } from "./views";

/** All that the element draws. */
export function Frame({ store, host }: { store: Store; host: HTMLElement }) {
  const { input, browse } = useFileInput({ onPick: (sources) => store.files.open(sources) });
  const { dragging, handlers } = useDragging(store);
  const isOpen = store.overview.value !== null;
  const busy = store.files.activity.value !== null;
  const signingOff = isOpen && store.signingOff.value;
  const focus = useKeptFocus([isOpen, signingOff, store.view.value]);
  return (
    <StoreContext.Provider value={store}>
      <div class="frame" {...handlers} {...focus}>
        {input}
        {signingOff ? (
          <SignOffSheet />
        ) : (
          <>
            <Header host={host} />
            {isOpen ? <Workbench /> : <StartView onBrowse={browse} dragging={dragging} />}
          </>
        )}
        {isOpen && busy && (
          <div class="veil">
            <div class="card">
              <Opening />
            </div>
          </div>
        )}
        {isOpen && dragging && <DropTargets />}
        <StaleDialog />
      </div>
    </StoreContext.Provider>
  );
}

/** When a change of screen removes the control that had the focus, the new view takes it. */
function useKeptFocus(screen: unknown[]) {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef<Element | null>(null);
  useEffect(() => {
    const lost = last.current?.isConnected === false && document.activeElement === document.body;
    if (lost) ref.current?.querySelector("main")?.focus({ preventScroll: true });
  }, screen);
  const onFocusIn = ({ target }: FocusEvent) => {
    last.current = target as Element;
  };
  return { ref, onFocusIn };
}

function Workbench() {
  const store = useStore();
  const name = store.view.value;
  const { View } = VIEWS[name];
  const main = useRef<HTMLElement>(null);
  useEffect(() => main.current?.scrollTo(0, 0), [name]);
  return (
    <div class="workbench" inert={store.files.activity.value !== null}>
      <Navigation />
      <div class="stage">
        <p
          class="print-caption muted"
          data-text={`${store.overview.value?.name} · ${formatDate(new Date())}`}
        />
        <FailureBar />
        <RecheckBar />
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
        <main ref={main} class="main" aria-label={VIEW_TITLES[name]} tabIndex={0}>
          <View key={store.generation.value} />
        </main>
      </div>
      <SidePanel />
    </div>
  );
}
