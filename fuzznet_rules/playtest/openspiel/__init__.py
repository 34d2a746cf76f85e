"""Any rule set as an OpenSpiel game. Importing this package registers it under the name `fuzznet`."""

from fuzznet_rules.playtest.openspiel import adapter as adapter
