package io.restitch.rdma.ud;

import io.restitch.rdma.link.Address;
import io.restitch.rdma.ud.UdEndpoint.CloseReason;
import io.restitch.rdma.ud.UdEndpoint.State;
import io.restitch.sequencing.DuplicateSessionDetector;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints of an interface, and UCX's matching of connection requests to them.
 *
 * <p>Each side numbers its connections to an address from 0, and the two connections with one
 * number are the same connection. That is what makes a simultaneous connect meet.
 */
final class Connections {
  private static final int REMEMBERED = 1 << 16;

  /** A queue pair on a port. A GRH is optional beside a LID, so a LID alone names its port. */
  private record Peer(long gidHigh, long gidLow, long lidAndQp) {
    static Peer of(Address address) {
      return address.lid() == 0
          ? new Peer(address.gidHigh(), address.gidLow(), address.qp())
          : new Peer(0, 0, (long) address.lid() << 24 | address.qp());
    }
  }

  private record Key(Peer peer, int pathIndex, int connSn) {
    long third() {
      return (long) pathIndex << 40 | peer.lidAndQp;
    }

    long fourth(int peerId) {
      return (long) connSn << 32 | peerId;
    }
  }

  private final Shared shared;
  private final Int2ObjectHashMap<UdEndpoint> byId = new Int2ObjectHashMap<>();
  private final Map<Key, UdEndpoint> byKey = new HashMap<>();
  private final Map<UdEndpoint, Key> keys = new HashMap<>();
  private final SequencedMap<Peer, Integer> nextConnSn = new LinkedHashMap<>();

  /** Those that a CREQ made and nothing has vouched for since, oldest first. */
  private final SequencedSet<UdEndpoint> unconfirmed = new LinkedHashSet<>();

  /** A session for each CREQ that has had its effect: a key and the peer's endpoint id. */
  private final DuplicateSessionDetector requests;

  // A random start keeps a restarted process from taking its predecessor's packets.
  private int lastId = ThreadLocalRandom.current().nextInt(Neth.NULL_ID);

  Connections(Shared shared) {
    this.shared = shared;
    requests =
        DuplicateSessionDetector.builder()
            .maxSessions(shared.settings.maxEndpoints() + REMEMBERED)
            .timeoutNs(Long.MAX_VALUE)
            .lingerNs(shared.settings.peerTimeoutNs())
            .build();
  }

  /** Tells whether two addresses name the same {@link Peer}. */
  static boolean isSamePeer(Address a, Address b) {
    return a.qp() == b.qp()
        && a.lid() == b.lid()
        && (a.lid() != 0 || (a.gidHigh() == b.gidHigh() && a.gidLow() == b.gidLow()));
  }

  @Nullable UdEndpoint find(int id) {
    return byId.get(id);
  }

  Collection<UdEndpoint> all() {
    return byId.values();
  }

  UdEndpoint create() {
    needRoom();
    return add();
  }

  UdEndpoint connect(Address to) {
    Peer peer = Peer.of(to);
    if (!byKey.containsKey(nextKey(peer))) {
      needRoom(); // The close handler may connect too, so the key is looked up afresh.
    }
    Key key = nextKey(peer);
    UdEndpoint endpoint = byKey.get(key);
    if (endpoint == null) {
      endpoint = request(key, to);
    }
    confirm(endpoint);
    nextConnSn.putLast(peer, key.connSn + 1);
    if (nextConnSn.size() > shared.settings.maxEndpoints() + REMEMBERED) {
      nextConnSn.pollFirstEntry();
    }
    return endpoint;
  }

  /** Takes a CREQ, and returns why if it has no effect. Replies go to where it came from. */
  @Nullable UdDrop onRequest(Address from, ControlHeader creq, int psn) {
    var key = new Key(Peer.of(from), creq.pathIndex(), creq.connSn());
    int peerId = creq.epId();
    if (!open(key, peerId)) {
      return UdDrop.DUPLICATE;
    }
    UdEndpoint endpoint = byKey.get(key);
    if (endpoint != null && endpoint.state() == State.CONNECTING) {
      endpoint.reply(from, peerId, psn);
      return null;
    }
    if (endpoint != null || byId.size() == shared.settings.maxEndpoints()) {
      // The close handler may throw or connect, so the request is then looked at afresh.
      cancel(key, peerId);
      if (endpoint != null) {
        confirm(endpoint); // So its CREQ lingers, and a late copy cannot end the new connection.
        endpoint.end(CloseReason.PEER_RESTARTED);
      } else if (!makeRoom()) {
        return UdDrop.CONNECTION_LIMIT;
      }
      return onRequest(from, creq, psn);
    }
    endpoint = add();
    match(key, endpoint);
    unconfirmed.add(endpoint);
    endpoint.reply(from, peerId, psn);
    shared.settings.acceptHandler().accept(endpoint);
    return null;
  }

  /** Takes the CREP for an endpoint that is connecting. Returns false if it sent no CREQ. */
  boolean onReply(UdEndpoint endpoint, int peerId, Neth crep) {
    Key key = keys.get(endpoint);
    if (key != null) {
      // If the peer also sent a CREQ, that has been overtaken and is a repeat from now on.
      open(key, peerId);
      endpoint.answered(peerId, crep);
    }
    return key != null;
  }

  void confirm(UdEndpoint endpoint) {
    if (!unconfirmed.isEmpty()) {
      unconfirmed.remove(endpoint);
    }
  }

  void remove(UdEndpoint endpoint) {
    byId.remove(endpoint.id());
    Key key = keys.remove(endpoint);
    if (key == null) {
      return;
    }
    byKey.remove(key);
    if (unconfirmed.remove(endpoint)) {
      // Nothing lingers for these, or a flood of CREQs would push out real history.
      cancel(key, endpoint.peerId());
    } else {
      long fourth = key.fourth(endpoint.peerId());
      requests.finish(key.peer.gidHigh, key.peer.gidLow, key.third(), fourth, shared.nowNs);
    }
  }

  /** Sends a CREQ from a new endpoint. If the link throws, nothing is left behind. */
  private UdEndpoint request(Key key, Address to) {
    UdEndpoint endpoint = create();
    try {
      endpoint.request(to, key.connSn);
    } catch (RuntimeException e) {
      remove(endpoint);
      throw e;
    }
    match(key, endpoint);
    return endpoint;
  }

  private Key nextKey(Peer peer) {
    return new Key(peer, 0, nextConnSn.getOrDefault(peer, 0));
  }

  private void needRoom() {
    if (!makeRoom()) {
      throw new IllegalStateException("maxEndpoints reached: " + byId.size());
    }
  }

  private boolean makeRoom() {
    while (byId.size() == shared.settings.maxEndpoints() && !unconfirmed.isEmpty()) {
      unconfirmed.getFirst().end(CloseReason.EVICTED);
    }
    return byId.size() < shared.settings.maxEndpoints();
  }

  /** Makes an endpoint with the next id, so that a closed one's id rests as long as it can. */
  private UdEndpoint add() {
    do {
      lastId = (lastId + 1) % Neth.NULL_ID;
    } while (byId.containsKey(lastId));
    var endpoint = new UdEndpoint(shared, this, lastId);
    byId.put(lastId, endpoint);
    return endpoint;
  }

  private void match(Key key, UdEndpoint endpoint) {
    byKey.put(key, endpoint);
    keys.put(endpoint, key);
  }

  /** Returns false for a repeat. The detector is sized so that it is never full. */
  private boolean open(Key key, int peerId) {
    if (requests.lingering() >= REMEMBERED) {
      requests.forgetOldestFinished();
    }
    Peer peer = key.peer;
    return requests.open(
            peer.gidHigh, peer.gidLow, key.third(), key.fourth(peerId), 0, shared.nowNs)
        == DuplicateSessionDetector.Result.NEW;
  }

  private void cancel(Key key, int peerId) {
    requests.cancel(key.peer.gidHigh, key.peer.gidLow, key.third(), key.fourth(peerId));
  }
}
