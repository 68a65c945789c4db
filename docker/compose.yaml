# One node, fed by a Mosquitto broker. Devices publish to sensors/STATION/STREAM as the user "sensor".
#   SENSEGRAPH_TOKEN=... MQTT_PASSWORD=... docker compose -f docker/compose.yaml up
name: sensegraph

services:
  sensegraph:
    build: {context: .., dockerfile: docker/Dockerfile}
    image: sensegraph
    environment:
      SENSEGRAPH_TOKEN: ${SENSEGRAPH_TOKEN:?set it to a long random secret}
      SENSEGRAPH_MQTT: mqtt://mosquitto:1883
      SENSEGRAPH_MQTT_TOPIC: sensors/{station}/{stream}
      SENSEGRAPH_MQTT_USERNAME: sensor
      SENSEGRAPH_MQTT_PASSWORD: ${MQTT_PASSWORD:?set it to the password that devices will use}
    # Both ports are plain text, so they open to this machine only. Put TLS in front before widening them.
    ports: ["127.0.0.1:64210:64210"]
    volumes: [data:/data]
    depends_on: [mosquitto]
    init: true
    stop_grace_period: 30s
    restart: unless-stopped

  mosquitto:
    image: eclipse-mosquitto:2
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:?set it to the password that devices will use}
    command:
      - sh
      - -ec
      - |
        rm -f /mosquitto/data/passwords
        mosquitto_passwd -b -c /mosquitto/data/passwords sensor "$$MQTT_PASSWORD"
        chown mosquitto:mosquitto /mosquitto/data/passwords
        exec mosquitto -c /mosquitto/config/mosquitto.conf
    ports: ["127.0.0.1:1883:1883"]
    volumes:
      - ./mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - broker:/mosquitto/data
    restart: unless-stopped

volumes:
  data:
  broker:
