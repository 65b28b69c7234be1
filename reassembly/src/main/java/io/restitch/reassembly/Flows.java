package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The epochs of every flow in a table: finds the one that a number belongs to, or starts it. */
final class Flows {
  private static final int MAX_EPOCHS = 4;

  private final SerialSpace space;
  private final int repeatWindow;
  private final int maxFlows;
  private final Holdings holdings;
  private final Handlers handlers;
  private final Clock clock;
  private final ReassemblyCounters counters;

  private final EpochIndex index;
  private final StalestFirst<Epoch> byUse = new StalestFirst<>();
  private final StalestFirst<Epoch.Retirement> retired = new StalestFirst<>();
  private int flows;

  Flows(
      ReassemblyTableBuilder settings,
      EpochIndex index,
      Holdings holdings,
      Handlers handlers,
      Clock clock,
      ReassemblyCounters counters) {
    space = settings.space;
    repeatWindow = settings.repeatWindow;
    maxFlows = settings.maxFlows;
    this.index = index;
    this.holdings = holdings;
    this.handlers = handlers;
    this.clock = clock;
    this.counters = counters;
  }

  int count() {
    return flows;
  }

  /** Returns a flow's current epoch. */
  @Nullable Epoch get(long flow) {
    return index.newest(flow);
  }

  /** Returns the flow's newest epoch whose repeat window holds {@code sequence}. */
  @Nullable Epoch find(long flow, int sequence) {
    return find(get(flow), sequence);
  }

  /** Returns the first epoch, from this one back, whose repeat window holds {@code sequence}. */
  private @Nullable Epoch find(@Nullable Epoch epoch, int sequence) {
    while (epoch != null && !isInWindow(epoch, sequence)) {
      epoch = EpochIndex.older(epoch);
    }
    return epoch;
  }

  /** Returns the epoch for a number that has just come, starting one if it fits none. */
  Epoch use(long flow, int sequence) {
    Epoch newest = get(flow);
    if (newest != null) {
      index.favour(newest);
      holdings.spill(newest);
    }
    Epoch epoch = find(newest, sequence);
    if (epoch == null) {
      return start(flow, sequence);
    }
    clock.touch(epoch);
    if (epoch.retirement != null) {
      useRetired(epoch, epoch.retirement, sequence);
    }
    return epoch;
  }

  /** Forgets a flow, and returns false if it was not known. */
  boolean reset(long flow) {
    boolean known = false;
    for (Epoch epoch; (epoch = get(flow)) != null; known = true) {
      end(oldestFrom(epoch), DropReason.RESET);
    }
    return known;
  }

  /** Forgets the old epochs that have aged out. */
  void expire() {
    for (Epoch.Retirement old; (old = retired.stalest()) != null && clock.hasAged(old); ) {
      end(old.epoch, DropReason.AGED);
    }
  }

  void close() {
    for (Epoch epoch; (epoch = byUse.stalest()) != null; ) {
      end(epoch, DropReason.CLOSED);
    }
    byUse.trim();
    retired.trim();
  }

  private boolean isInWindow(Epoch epoch, int sequence) {
    int distance = space.distance((int) epoch.end(), sequence);
    return distance >= -repeatWindow && distance < repeatWindow;
  }

  private Epoch start(long flow, int sequence) {
    Epoch previous = get(flow);
    if (previous != null) {
      counters.restarts++;
      handlers.restart(flow, space.wrap(sequence));
      if (chainLength(previous) == MAX_EPOCHS) {
        end(oldestFrom(previous), DropReason.RESTARTED);
      }
    }
    if (index.size() == maxFlows) {
      counters.evictedFlows++;
      end(Objects.requireNonNull(byUse.stalest()), DropReason.FLOW_LIMIT);
    }
    var epoch = new Epoch(flow, sequence);
    clock.touch(epoch);
    byUse.add(epoch);
    makeCurrent(epoch);
    return epoch;
  }

  /** Lets an old epoch that moves on take over again: what replaced it was a stray packet. */
  private void useRetired(Epoch epoch, Epoch.Retirement retirement, int sequence) {
    if (space.distance((int) epoch.next, sequence) < 0) {
      clock.touch(retirement);
    } else {
      unlink(epoch);
      makeCurrent(epoch);
    }
  }

  private void makeCurrent(Epoch epoch) {
    Epoch previous = get(epoch.flow);
    index.add(epoch);
    if (previous == null) {
      flows++;
    } else if (previous.retirement == null) {
      previous.retirement = new Epoch.Retirement(previous);
      clock.start(previous.retirement);
      retired.add(previous.retirement);
    }
  }

  private void end(Epoch epoch, DropReason reason) {
    holdings.spill(epoch);
    epoch.run.leaveFlow();
    while (epoch.size() > 0) {
      holdings.drop(epoch.get(0), reason);
    }
    unlink(epoch);
    byUse.remove(epoch);
  }

  private void unlink(Epoch epoch) {
    if (epoch.retirement != null) {
      retired.remove(epoch.retirement);
      epoch.retirement = null;
    }
    index.remove(epoch);
    flows -= get(epoch.flow) == null ? 1 : 0;
  }

  private static Epoch oldestFrom(Epoch epoch) {
    Epoch older = EpochIndex.older(epoch);
    return older == null ? epoch : oldestFrom(older);
  }

  private static int chainLength(@Nullable Epoch epoch) {
    return epoch == null ? 0 : 1 + chainLength(EpochIndex.older(epoch));
  }
}
