/** JMH benchmarks of each part beside its peers, and the runner that compares them. */
@NullMarked
package io.restitch.benchmarks;

import org.jspecify.annotations.NullMarked;
