# Two equal nodes on a MongoDB replica set of three.
#   SENSEGRAPH_TOKEN=... docker compose -f docker/compose.cluster.yaml up
# MongoDB has no login here, so it is on a network that only the nodes can reach.
name: sensegraph-cluster

x-mongo: &mongo
  image: mongo:8
  command: [mongod, --replSet, sensegraph, --bind_ip_all, --setParameter, periodicNoopIntervalSecs=1]
  networks: [store]
  healthcheck:
    test: [CMD, mongosh, --quiet, --eval, "db.hello().ok"]
    interval: 5s
    retries: 30
  restart: unless-stopped

x-node: &node
  build: {context: .., dockerfile: docker/Dockerfile}
  environment:
    SENSEGRAPH_TOKEN: ${SENSEGRAPH_TOKEN:?set it to a long random secret}
    SENSEGRAPH_STORE: mongodb://mongo1,mongo2,mongo3/sensegraph?replicaSet=sensegraph
  networks: [default, store]
  depends_on:
    initiate: {condition: service_completed_successfully}
  init: true
  stop_grace_period: 30s
  restart: unless-stopped

services:
  node1: {<<: *node, ports: ["127.0.0.1:64210:64210"]}
  node2: {<<: *node, ports: ["127.0.0.1:64211:64210"]}
  mongo1: {<<: *mongo, volumes: ["mongo1:/data/db"]}
  mongo2: {<<: *mongo, volumes: ["mongo2:/data/db"]}
  mongo3: {<<: *mongo, volumes: ["mongo3:/data/db"]}

  initiate:
    image: mongo:8
    networks: [store]
    depends_on:
      mongo1: {condition: service_healthy}
      mongo2: {condition: service_healthy}
      mongo3: {condition: service_healthy}
    command:
      - mongosh
      - --host=mongo1
      - --quiet
      - --eval
      - |
        if (!db.hello().setName) rs.initiate({_id: "sensegraph", members: [1, 2, 3].map((n) => ({_id: n, host: "mongo" + n}))});
        while (!db.hello().primary) sleep(500);

networks:
  store: {internal: true}

volumes:
  mongo1:
  mongo2:
  mongo3:
