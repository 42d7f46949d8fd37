package io.rowferry.connectors;

import java.util.List;

/** For a connector whose URLs can hold a path that is relative to the working directory. */
public interface LocalPathUrls extends Capability {
  /** The URL prefixes that a path follows directly. */
  List<String> pathPrefixes();
}
