-- What the server said about the model that answered a call.
ALTER TABLE calls ADD COLUMN served_model TEXT;
ALTER TABLE calls ADD COLUMN fingerprint TEXT;
ALTER TABLE calls ADD COLUMN service_tier TEXT;

-- Finds a contestant's earlier games, from which a plan takes its figures.
CREATE INDEX entrants_by_contestant ON entrants (contestant);
