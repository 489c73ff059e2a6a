from serial.tools.list_ports_common import ListPortInfo


def usb_port(device, vid, pid, serial_number, product=None):
    info = ListPortInfo(device, skip_link_detection=True)
    info.vid, info.pid, info.serial_number = vid, pid, serial_number
    info.product = product
    return info


def plug_in(monkeypatch, *ports):
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [usb_port(*p) for p in ports])
