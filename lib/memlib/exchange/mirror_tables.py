from memlib.exchange.mirror.tables import opted_in as opted_in
