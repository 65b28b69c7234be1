package io.restitch.rdma.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Interns flows and their paths, and holds no more than a set number of them.
 *
 * <p>At a limit the stalest flow goes. A packet only stamps its flow; the staler half of the flows
 * is sorted when one is needed, and those that have had a packet since are passed over.
 */
final class FlowTable {
  private final KeyTable<Flow> byKey = new KeyTable<>();
  private final KeyTable<HostPath> paths = new KeyTable<>();
  private final ArrayList<Flow> slots = new ArrayList<>();
  private final IntArrayList vacant = new IntArrayList();
  private final ArrayDeque<Flow> staler = new ArrayDeque<>();
  private final int maxFlows;
  private final int maxHostPairs;
  private final Consumer<Flow> onEvict;
  private long uses;
  private long sortedAt;
  private long nextFlowId;
  private long nextPathId;

  FlowTable(int maxFlows, int maxHostPairs, Consumer<Flow> onEvict) {
    this.maxFlows = maxFlows;
    this.maxHostPairs = maxHostPairs;
    this.onEvict = onEvict;
  }

  /** Returns the flows by slot, where an evicted one stays until the slot is needed. */
  List<Flow> all() {
    return slots;
  }

  /** Returns a new list of the flows that were not evicted. */
  List<Flow> live() {
    var live = new ArrayList<Flow>(byKey.size());
    for (Flow flow : slots) {
      if (!flow.evicted) {
        live.add(flow);
      }
    }
    return live;
  }

  /** Returns the flow that a reassembly table's id stands for. */
  Flow ofKey(long key) {
    return slots.get((int) (key >> 1));
  }

  Flow of(Packet packet) {
    Flow flow =
        byKey.get(
            packet.sourceHigh(),
            packet.sourceLow(),
            packet.destinationHigh(),
            packet.destinationLow(),
            Keyed.rest(packet.sourceLid(), packet.destinationLid(), packet.destQp()));
    return use(
        flow == null ? create(packet.source(), packet.destination(), packet.destQp()) : flow);
  }

  Flow of(Host source, Host destination, int destQp) {
    Flow flow = find(source, destination, destQp);
    return use(flow == null ? create(source, destination, destQp) : flow);
  }

  @Nullable Flow find(Host source, Host destination, int destQp) {
    return byKey.get(source, destination, destQp);
  }

  private Flow use(Flow flow) {
    flow.lastUse = ++uses;
    return flow;
  }

  private Flow create(Host source, Host destination, int destQp) {
    HostPath path = findPath(source, destination);
    while (byKey.size() == maxFlows || (path == null && paths.size() == maxHostPairs)) {
      evict(stalest());
      path = findPath(source, destination);
    }
    int slot = vacant.isEmpty() ? slots.size() : vacant.popInt();
    var flow =
        new Flow(path == null ? addPath(source, destination) : path, destQp, nextFlowId++, slot);
    flow.path.flows++;
    byKey.add(flow);
    if (slot == slots.size()) {
      slots.add(flow);
    } else {
      slots.set(slot, flow);
    }
    return flow;
  }

  private Flow stalest() {
    while (true) {
      Flow flow = staler.poll();
      if (flow == null) {
        List<Flow> live = live();
        live.sort(Comparator.comparingLong(each -> each.lastUse));
        staler.addAll(live.subList(0, Math.ceilDiv(live.size(), 2)));
        sortedAt = uses;
      } else if (flow.lastUse <= sortedAt) {
        return flow;
      }
    }
  }

  private void evict(Flow flow) {
    onEvict.accept(flow);
    flow.evicted = true;
    vacant.pushInt(flow.slot);
    byKey.remove(flow);
    HostPath path = flow.path;
    if (--path.flows == 0 && path.reverse.flows == 0) {
      paths.remove(path.id % 2 == 0 ? path : path.reverse);
    }
  }

  /** Of the two paths between two hosts, the one seen first has the even id and is in the table. */
  private @Nullable HostPath findPath(Host source, Host destination) {
    HostPath path = paths.get(source, destination, 0);
    if (path != null) {
      return path;
    }
    HostPath back = paths.get(destination, source, 0);
    return back == null ? null : back.reverse;
  }

  private HostPath addPath(Host source, Host destination) {
    var path = new HostPath(source, destination, nextPathId);
    if (!source.equals(destination)) {
      path.reverse = new HostPath(destination, source, nextPathId + 1);
      path.reverse.reverse = path;
    }
    nextPathId += 2;
    paths.add(path);
    return path;
  }
}
