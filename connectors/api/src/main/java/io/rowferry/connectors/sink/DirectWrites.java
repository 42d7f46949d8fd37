package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;

/** Declares that chunks can be written straight to where readers find them, without staging. */
public interface DirectWrites extends Capability {}
