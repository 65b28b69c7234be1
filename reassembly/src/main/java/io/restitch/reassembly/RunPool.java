package io.restitch.reassembly;

import java.util.ArrayList;

/** Gives flows their {@link Run}s, taking them from flows that are between messages. */
final class RunPool {
  private final Storage storage;
  private final boolean borrowing;
  private final StalestFirst<Aging> byAge;

  /** Runs that were between messages when they were put here. Some have begun another since. */
  private final ArrayList<Run> offered = new ArrayList<>();

  RunPool(Storage storage, boolean borrowing, StalestFirst<Aging> byAge) {
    this.storage = storage;
    this.borrowing = borrowing;
    this.byAge = byAge;
  }

  Run runOf(Epoch epoch) {
    if (epoch.run == Run.NONE) {
      Run run = take();
      run.leaveFlow();
      run.epoch = epoch;
      run.flow = epoch.flow;
      epoch.run = run;
      offer(run);
    }
    return epoch.run;
  }

  /** Lets another flow take a run that is between messages. */
  void offer(Run run) {
    if (!run.offered) {
      run.offered = true;
      offered.add(run);
    }
  }

  /** Takes apart the runs that have had no fragment since {@code sinceNs}. */
  void trim(long sinceNs) {
    int kept = 0;
    for (int i = 0; i < offered.size(); i++) {
      Run run = offered.get(i);
      if (run.inUse() || run.lastUseNs > sinceNs) {
        offered.set(kept++, run);
      } else {
        run.leaveFlow();
        run.giveArraysBack();
        byAge.remove(run);
      }
    }
    if (kept < offered.size()) {
      offered.subList(kept, offered.size()).clear();
      offered.trimToSize();
    }
  }

  private Run take() {
    while (!offered.isEmpty()) {
      Run run = offered.removeLast();
      run.offered = false;
      if (!run.inUse()) {
        return run;
      }
    }
    return new Run(storage, borrowing);
  }
}
