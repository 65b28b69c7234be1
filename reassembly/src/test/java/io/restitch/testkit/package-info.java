/**
 * A kit for testing any reassembler with jqwik: generators of faulty fragment streams, a slow model
 * of what must come out, and a contract that holds one to the other.
 */
@NullMarked
package io.restitch.testkit;

import org.jspecify.annotations.NullMarked;
