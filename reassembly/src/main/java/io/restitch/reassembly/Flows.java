package io.restitch.reassembly;

import io.restitch.sequencing.SerialSpace;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.Long2ObjectHashMap;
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

  // Ids are mixed with a seed, so that a peer cannot choose ones that collide.
  private final long seed = ThreadLocalRandom.current().nextLong();
  private final Long2ObjectHashMap<Epoch> current = new Long2ObjectHashMap<>();
  private final StalestFirst<Epoch> byUse = new StalestFirst<>();
  private final StalestFirst<Epoch.Retirement> retired = new StalestFirst<>();
  private int epochs;

  Flows(
      ReassemblyTableBuilder settings,
      Holdings holdings,
      Handlers handlers,
      Clock clock,
      ReassemblyCounters counters) {
    space = settings.space;
    repeatWindow = settings.repeatWindow;
    maxFlows = settings.maxFlows;
    this.holdings = holdings;
    this.handlers = handlers;
    this.clock = clock;
    this.counters = counters;
  }

  int count() {
    return current.size();
  }

  /** Returns a flow's current epoch. */
  @Nullable Epoch get(long flow) {
    return current.get(flow ^ seed);
  }

  /** Returns the flow's newest epoch whose repeat window holds {@code sequence}. */
  @Nullable Epoch find(long flow, int sequence) {
    Epoch epoch = get(flow);
    while (epoch != null && !isInWindow(epoch, sequence)) {
      epoch = epoch.older;
    }
    return epoch;
  }

  /** Returns the epoch for a number that has just come, starting one if it fits none. */
  Epoch use(long flow, int sequence) {
    Epoch epoch = find(flow, sequence);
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
    current.compact();
    byUse.trim();
    retired.trim();
  }

  private boolean isInWindow(Epoch epoch, int sequence) {
    int distance = space.distance((int) epoch.next, sequence);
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
    if (epochs == maxFlows) {
      counters.evictedFlows++;
      end(Objects.requireNonNull(byUse.stalest()), DropReason.FLOW_LIMIT);
    }
    var epoch = new Epoch(flow, sequence);
    clock.touch(epoch);
    byUse.add(epoch);
    epochs++;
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
    Epoch previous = current.put(epoch.flow ^ seed, epoch);
    epoch.older = previous;
    if (previous != null && previous.retirement == null) {
      previous.retirement = new Epoch.Retirement(previous);
      clock.start(previous.retirement);
      retired.add(previous.retirement);
    }
  }

  private void end(Epoch epoch, DropReason reason) {
    while (epoch.partials.size() > 0) {
      holdings.drop(epoch.partials.get(0), reason);
    }
    unlink(epoch);
    byUse.remove(epoch);
    epochs--;
  }

  private void unlink(Epoch epoch) {
    if (epoch.retirement != null) {
      retired.remove(epoch.retirement);
      epoch.retirement = null;
    }
    for (Epoch newer = get(epoch.flow); newer != null; newer = newer.older) {
      if (newer.older == epoch) {
        newer.older = epoch.older;
        return;
      }
    }
    if (epoch.older == null) {
      current.remove(epoch.flow ^ seed);
    } else {
      current.put(epoch.flow ^ seed, epoch.older);
    }
  }

  private static Epoch oldestFrom(Epoch epoch) {
    return epoch.older == null ? epoch : oldestFrom(epoch.older);
  }

  private static int chainLength(Epoch epoch) {
    return epoch.older == null ? 1 : 1 + chainLength(epoch.older);
  }
}
