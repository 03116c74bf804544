/** Balances are in plain passes of the target: the time that it takes for one token. */
const OPENING_BALANCE = 2;
const HIGHEST_BALANCE = 6;
/** Charged every pass for its memory and its prefill, so that a model which is never worth asking sleeps too. */
const RENT = 0.01;
/** How many passes it sleeps for. A failed trial costs the opening balance, under 1% of the shortest nap. */
const NAP = { shortest: 256, longest: 8192 };

export interface LedgerState {
  balance: number;
  /** Passes until the next trial; 0 while awake. */
  napLeft: number;
  nextNap: number;
}

/** Whether the draft model pays for itself. It sleeps when its balance runs out, for longer each time. */
export class Ledger {
  state: LedgerState = { balance: OPENING_BALANCE, napLeft: 0, nextNap: NAP.shortest };

  get isAsleep(): boolean {
    return this.state.napLeft > 0;
  }

  /** Enters a pass, in which the model saved `gain` plain passes after its costs. */
  enter(gain: number): void {
    const { state } = this;
    if (this.isAsleep) {
      state.napLeft--;
      return;
    }
    state.balance = Math.min(HIGHEST_BALANCE, state.balance + Math.max(-1, gain) - RENT);
    if (state.balance === HIGHEST_BALANCE) state.nextNap = NAP.shortest;
    if (state.balance > 0) return;
    this.state = {
      balance: OPENING_BALANCE,
      napLeft: state.nextNap,
      nextNap: Math.min(NAP.longest, state.nextNap * 2),
    };
  }
}
